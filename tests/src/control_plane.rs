//! Temporary etcd and kube-apiserver processes that listen on the loopback interface.

use std::fs::{self, File};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use tempfile::TempDir;

pub struct ControlPlane {
    pub port: u16,
    pub token: String,
    assets_directory: PathBuf,
    // Declared before `temp_directory`, so that the processes exit before it is deleted.
    _processes: [KillOnDrop; 2],
    temp_directory: TempDir,
}

struct KillOnDrop(Child);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl ControlPlane {
    /// Spawns etcd and kube-apiserver from `KUBEBUILDER_ASSETS`. Does not wait for readiness.
    pub fn spawn_processes() -> Self {
        let assets_directory = std::env::var_os("KUBEBUILDER_ASSETS").map(PathBuf::from).expect(
            "run `cargo xtask live`, or set KUBEBUILDER_ASSETS to a directory with etcd and \
             kube-apiserver",
        );
        let temp_directory = TempDir::new().unwrap();
        let token = format!("{:032x}", rand::random::<u128>());
        let service_account_key = rcgen::KeyPair::generate().unwrap();
        fs::write(
            temp_directory.path().join("tokens.csv"),
            format!("{token},admin,1,\"system:masters\"\n"),
        )
        .unwrap();
        fs::write(temp_directory.path().join("sa.key"), service_account_key.serialize_pem())
            .unwrap();
        fs::write(temp_directory.path().join("sa.pub"), service_account_key.public_key_pem())
            .unwrap();

        let listeners = [(); 3].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let [etcd_client_port, etcd_peer_port, port] =
            listeners.map(|listener| listener.local_addr().unwrap().port());
        let etcd_flags = format!(
            "--data-dir etcd --unsafe-no-fsync --listen-client-urls \
             http://127.0.0.1:{etcd_client_port} --advertise-client-urls \
             http://127.0.0.1:{etcd_client_port} --listen-peer-urls \
             http://127.0.0.1:{etcd_peer_port}"
        );
        let server_flags = format!(
            "--etcd-servers http://127.0.0.1:{etcd_client_port} --cert-dir certs --secure-port \
             {port} --bind-address 127.0.0.1 --advertise-address 127.0.0.1 \
             --endpoint-reconciler-type none --token-auth-file tokens.csv --authorization-mode \
             AlwaysAllow --service-account-issuer https://localhost --service-account-key-file \
             sa.pub --service-account-signing-key-file sa.key --service-cluster-ip-range \
             10.0.0.0/24"
        );
        let processes = [("etcd", etcd_flags), ("kube-apiserver", server_flags)].map(
            |(program_name, flags)| {
                spawn_process(&assets_directory, program_name, &flags, temp_directory.path())
            },
        );
        ControlPlane { port, token, assets_directory, _processes: processes, temp_directory }
    }

    /// Builds a `kubectl` command that connects to `port` and ignores the user's kubeconfig.
    pub fn build_kubectl_command(&self) -> Command {
        let mut command = Command::new(self.assets_directory.join("kubectl"));
        command.env("HOME", self.temp_directory.path()).env_remove("KUBECONFIG");
        command.args(["--insecure-skip-tls-verify", "--token", &self.token]);
        command.arg(format!("--server=https://127.0.0.1:{}", self.port));
        command
    }

    pub fn read_server_log(&self) -> String {
        fs::read_to_string(self.temp_directory.path().join("kube-apiserver.log")).unwrap()
    }
}

fn spawn_process(
    assets_directory: &Path,
    program_name: &str,
    flags: &str,
    temp_directory: &Path,
) -> KillOnDrop {
    let log_file = File::create(temp_directory.join(format!("{program_name}.log"))).unwrap();
    let program = std::path::absolute(assets_directory.join(program_name)).unwrap();
    let mut command = Command::new(&program);
    command
        .args(flags.split_whitespace())
        .current_dir(temp_directory)
        .stdout(log_file.try_clone().unwrap())
        .stderr(log_file);
    KillOnDrop(
        command
            .spawn()
            .unwrap_or_else(|error| panic!("cannot start {}: {error}", program.display())),
    )
}
