//! The conversion webhook of `Backup`.

use super::api::{v1, v2};
use anyhow::bail;
use http::header::CONTENT_TYPE;
use http::{Request, Response};
use http_body_util::{BodyExt, Limited};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use kube::Resource;
use kube::core::Status;
use kube::core::conversion::{ConversionRequest, ConversionResponse, ConversionReview};
use serde_json::Value;
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;

/// The size limit of a request, which contains a whole page of a list.
const MAX_REQUEST_BYTES: usize = 256 << 20;

/// Converts the objects of `review`. If one of them fails, the whole request does.
pub fn convert_review(review: ConversionReview) -> ConversionReview {
    let mut request = match ConversionRequest::from_review(review) {
        Ok(request) => request,
        Err(error) => {
            let status = Status::failure(&error.to_string(), "BadRequest");
            return ConversionResponse::invalid(status).into_review();
        }
    };
    let converted: anyhow::Result<Vec<_>> = (request.objects.drain(..))
        .map(|object| convert_object(object, &request.desired_api_version))
        .collect();
    let response = ConversionResponse::for_request(request);
    match converted {
        Ok(objects) => response.success(objects),
        Err(error) => response.failure(Status::failure(&error.to_string(), "ConversionFailed")),
    }
    .into_review()
}

/// Converts `object` through `v2`, so that each other version needs only two conversions.
fn convert_object(object: Value, desired_api_version: &str) -> anyhow::Result<Value> {
    let backup: v2::Backup = match object["apiVersion"].as_str().unwrap_or_default() {
        name if name == v1::Backup::api_version(&()) => {
            serde_json::from_value::<v1::Backup>(object)?.into()
        }
        name if name == v2::Backup::api_version(&()) => serde_json::from_value(object)?,
        name => bail!("cannot convert from the unknown apiVersion {name:?}"),
    };
    Ok(match desired_api_version {
        name if name == v1::Backup::api_version(&()) => {
            serde_json::to_value(v1::Backup::from(backup))?
        }
        name if name == v2::Backup::api_version(&()) => serde_json::to_value(backup)?,
        name => bail!("cannot convert to the unknown apiVersion {name:?}"),
    })
}

/// Serves [`convert_review`] over HTTPS, which the API server requires, until `listener` fails.
pub async fn serve_webhook(listener: TcpListener, acceptor: TlsAcceptor) -> std::io::Result<()> {
    loop {
        let handshake = acceptor.accept(listener.accept().await?.0);
        let serve_connection = async move {
            let stream = TokioIo::new(handshake.await?);
            http1::Builder::new().serve_connection(stream, service_fn(handle_request)).await?;
            anyhow::Ok(())
        };
        tokio::spawn(async {
            if let Err(error) = serve_connection.await {
                eprintln!("a webhook connection failed: {error:#}");
            }
        });
    }
}

async fn handle_request(request: Request<Incoming>) -> anyhow::Result<Response<String>> {
    let body = Limited::new(request.into_body(), MAX_REQUEST_BYTES).collect().await;
    let review = serde_json::from_slice(&body.map_err(anyhow::Error::from_boxed)?.to_bytes())?;
    let response = serde_json::to_string(&convert_review(review))?;
    Ok(Response::builder().header(CONTENT_TYPE, "application/json").body(response)?)
}
