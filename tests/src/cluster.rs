//! A blocking client for a real API server, shared by the live tests of one test binary.

use crate::control_plane::ControlPlane;
use anyhow::bail;
use http::Method;
use kube::client::Body;
use serde::Serialize;
use serde_json::{Value, json};
use std::fmt::{self, Display, Formatter};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant};

pub const CRDS_PATH: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
const JSON_CONTENT_TYPE: &str = "application/json";
const GROUP: &str = "tests.example.com";

pub struct Cluster {
    pub client: kube::Client,
    pub runtime: tokio::runtime::Runtime,
    control_plane: ControlPlane,
}

#[derive(Debug)]
pub struct ApiResponse {
    pub code: u16,
    pub warnings: Vec<String>,
    pub body: Value,
}

impl ApiResponse {
    pub fn is_success(&self) -> bool {
        self.code < 300
    }

    /// Returns `body` if `code` is below 300, and otherwise an error with the `message` of `body`.
    pub fn into_result(self) -> Result<Value, ApiError> {
        if self.is_success() {
            return Ok(self.body);
        }
        let message = self.body["message"].as_str().unwrap_or("").to_owned();
        Err(ApiError { code: self.code, message })
    }
}

/// A request that the API server rejected.
#[derive(Debug, PartialEq)]
pub struct ApiError {
    /// The HTTP status code.
    pub code: u16,
    pub message: String,
}

impl Display for ApiError {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        write!(formatter, "HTTP {}: {}", self.code, self.message)
    }
}

impl std::error::Error for ApiError {}

/// A `kubectl` command that exited with a nonzero status.
#[derive(Debug)]
pub struct KubectlError {
    pub stderr: String,
}

impl Cluster {
    /// Returns the process-wide cluster, starting it if necessary. The cluster shuts down when the
    /// last `Arc` is dropped.
    pub fn get_shared_instance() -> Arc<Cluster> {
        static SHARED_CLUSTER: Mutex<Weak<Cluster>> = Mutex::new(Weak::new());
        let mut shared_cluster = SHARED_CLUSTER.lock().unwrap_or_else(PoisonError::into_inner);
        shared_cluster.upgrade().unwrap_or_else(|| {
            let cluster = Arc::new(Cluster::start_new_instance());
            *shared_cluster = Arc::downgrade(&cluster);
            cluster
        })
    }

    /// Starts a cluster that no other test uses, and waits until `/readyz` returns 200.
    pub fn start_new_instance() -> Cluster {
        let control_plane = ControlPlane::spawn_processes();
        let mut config =
            kube::Config::new(format!("https://127.0.0.1:{}", control_plane.port).parse().unwrap());
        config.accept_invalid_certs = true;
        config.auth_info.token = Some(control_plane.token.clone().into());
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .unwrap();
        let client = runtime.block_on(async { kube::Client::try_from(config) }).unwrap();
        let cluster = Cluster { client, runtime, control_plane };
        let is_ready = || {
            cluster
                .send_request(Method::GET, "/readyz", JSON_CONTENT_TYPE, Vec::new())
                .is_ok_and(|response| response.code == 200)
        };
        assert!(
            wait_until(is_ready),
            "timed out waiting for kube-apiserver's /readyz. Its log:\n{}",
            cluster.control_plane.read_server_log()
        );
        cluster
    }

    pub fn send_get(&self, path: &str) -> ApiResponse {
        self.send_request(Method::GET, path, JSON_CONTENT_TYPE, Vec::new()).unwrap()
    }

    /// Sends `body` as JSON to `path`. If `method` is `PATCH`, the request is a server-side apply.
    pub fn send_json(&self, method: Method, path: &str, body: &impl Serialize) -> ApiResponse {
        let content_type = if method == Method::PATCH {
            "application/apply-patch+yaml"
        } else {
            JSON_CONTENT_TYPE
        };
        self.send_request(method, path, content_type, serde_json::to_vec(body).unwrap()).unwrap()
    }

    pub fn send_merge_patch(&self, path: &str, patch: &Value) -> ApiResponse {
        self.send_request(
            Method::PATCH,
            path,
            "application/merge-patch+json",
            patch.to_string().into(),
        )
        .unwrap()
    }

    /// Runs `kubectl` with `arguments` against this cluster, and returns its standard output.
    pub fn run_kubectl(&self, arguments: &[&str]) -> Result<String, KubectlError> {
        let output = self
            .control_plane
            .build_kubectl_command()
            .args(arguments)
            .output()
            .expect("KUBEBUILDER_ASSETS must contain kubectl");
        let to_text = |bytes| String::from_utf8(bytes).unwrap();
        if output.status.success() {
            Ok(to_text(output.stdout))
        } else {
            Err(KubectlError { stderr: to_text(output.stderr) })
        }
    }

    fn send_request(
        &self,
        method: Method,
        path: &str,
        content_type: &str,
        body: Vec<u8>,
    ) -> kube::Result<ApiResponse> {
        let request =
            http::Request::builder().method(method).uri(path).header("Content-Type", content_type);
        self.runtime.block_on(async {
            let (head, body) =
                self.client.send(request.body(Body::from(body)).unwrap()).await?.into_parts();
            let bytes = body.collect_bytes().await?;
            let to_text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
            Ok(ApiResponse {
                code: head.status.as_u16(),
                warnings: head
                    .headers
                    .get_all("Warning")
                    .iter()
                    .map(|warning| to_text(warning.as_bytes()))
                    .collect(),
                body: serde_json::from_slice(&bytes)
                    .unwrap_or_else(|_| json!({"message": to_text(&bytes)})),
            })
        })
    }

    /// Returns the server's minor version, such as 34 for Kubernetes 1.34.
    pub fn get_minor_version(&self) -> u32 {
        self.send_get("/version").body["minor"]
            .as_str()
            .unwrap()
            .trim_end_matches('+')
            .parse()
            .unwrap()
    }

    /// Creates `crd` with `dryRun=All`, which validates it without storing it.
    pub fn dry_run_crd(&self, crd: &impl Serialize) -> ApiResponse {
        self.send_json(Method::POST, &format!("{CRDS_PATH}?dryRun=All"), crd)
    }

    /// Creates `crd` and waits until its endpoint returns 200. A `Warning` header is an error.
    pub fn install_crd(&self, crd: &impl Serialize) -> anyhow::Result<ResourceClient<'_>> {
        let response = self.send_json(Method::POST, CRDS_PATH, crd);
        if let Some(warning) = response.warnings.first() {
            bail!("warning: {warning}");
        }
        let spec = &response.into_result()?["spec"];
        let to_text = |value: &Value| value.as_str().unwrap().to_owned();
        let api_version =
            format!("{}/{}", to_text(&spec["group"]), to_text(&spec["versions"][0]["name"]));
        let scope = if spec["scope"] == "Namespaced" { "/namespaces/default" } else { "" };
        let path = format!("/apis/{api_version}{scope}/{}", to_text(&spec["names"]["plural"]));
        assert!(
            wait_until(|| self.send_get(&path).code == 200),
            "timed out waiting for GET {path} to return 200"
        );
        Ok(ResourceClient {
            cluster: self,
            api_version,
            kind: to_text(&spec["names"]["kind"]),
            path,
        })
    }
}

/// A client for the custom resources of one installed CRD.
pub struct ResourceClient<'a> {
    pub cluster: &'a Cluster,
    pub api_version: String,
    pub kind: String,
    /// The URL path of the resource collection.
    pub path: String,
}

impl ResourceClient<'_> {
    pub fn build_object(&self, name: &str, spec: &impl Serialize) -> Value {
        json!({
            "apiVersion": self.api_version, "kind": self.kind, "metadata": {"name": name},
            "spec": spec,
        })
    }

    /// Creates an object with `spec` as a dry run, and returns the `spec` of the response.
    pub fn dry_run_create(&self, spec: &impl Serialize) -> Result<Value, ApiError> {
        self.send_and_get_spec(Method::POST, "?dryRun=All", &self.build_object("dry-run", spec))
    }

    /// Applies an object with `spec` server-side as a dry run, and returns the `spec` of the
    /// response.
    pub fn dry_run_apply(&self, spec: &impl Serialize) -> Result<Value, ApiError> {
        self.send_and_get_spec(
            Method::PATCH,
            "/dry-run?dryRun=All&fieldManager=dry-run",
            &self.build_object("dry-run", spec),
        )
    }

    /// Applies `spec` to the object `name` as field manager `manager`, and returns the stored
    /// `spec`.
    pub fn apply_spec(
        &self,
        name: &str,
        manager: &str,
        spec: &impl Serialize,
    ) -> Result<Value, ApiError> {
        self.send_and_get_spec(
            Method::PATCH,
            &format!("/{name}?fieldManager={manager}"),
            &self.build_object(name, spec),
        )
    }

    /// Replaces the `spec` of the object `name` with a `PUT`, and returns the stored `spec`.
    pub fn update_spec(&self, name: &str, spec: &impl Serialize) -> Result<Value, ApiError> {
        let mut object = self.get_object(name)?;
        object["spec"] = json!(spec);
        self.send_and_get_spec(Method::PUT, &format!("/{name}"), &object)
    }

    pub fn get_object(&self, name: &str) -> Result<Value, ApiError> {
        self.cluster.send_get(&format!("{}/{name}", self.path)).into_result()
    }

    fn send_and_get_spec(
        &self,
        method: Method,
        suffix: &str,
        object: &Value,
    ) -> Result<Value, ApiError> {
        Ok(self
            .cluster
            .send_json(method, &format!("{}{suffix}", self.path), object)
            .into_result()?["spec"]
            .take())
    }
}

/// Builds a cluster-scoped CRD with a unique name and `root` as its `openAPIV3Schema`.
pub fn build_crd_with_root(root: &impl Serialize) -> Value {
    static NEXT_CRD_ID: AtomicUsize = AtomicUsize::new(0);
    let crd_id = NEXT_CRD_ID.fetch_add(1, Ordering::Relaxed);
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("case{crd_id}s.{GROUP}")},
        "spec": {
            "group": GROUP,
            "scope": "Cluster",
            "names": {"kind": format!("Case{crd_id}"), "plural": format!("case{crd_id}s")},
            "versions": [
                {
                    "name": "v1", "served": true, "storage": true,
                    "schema": {"openAPIV3Schema": root},
                },
            ],
        },
    })
}

/// Builds a CRD whose objects have a required `spec` property with the schema `spec`.
pub fn build_crd_with_spec(spec: &impl Serialize) -> Value {
    build_crd_with_root(
        &json!({"type": "object", "required": ["spec"], "properties": {"spec": spec}}),
    )
}

/// Builds an object with `spec` for a `crd` returned by [`build_crd_with_spec`].
pub fn build_object_for_crd(crd: &Value, spec: &Value) -> Value {
    json!({
        "apiVersion": format!("{GROUP}/v1"), "kind": crd["spec"]["names"]["kind"],
        "metadata": {"name": "dry-run"}, "spec": spec,
    })
}

/// Polls `condition` until it returns `true`. Returns `false` after a timeout of 120 seconds.
pub fn wait_until(mut condition: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !condition() {
        if Instant::now() > deadline {
            return false;
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    true
}
