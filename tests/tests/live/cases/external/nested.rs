//! Three nested externally tagged enums, with a newtype variant that contains an `Option`.
//! example: {"tls":"Off"}
//! example: {"tls":{"On":"SelfSigned"}}
//! example: {"tls":{"On":{"Acme":{"Dns":{"zone":"example.org"}}}}}
//! example: {"tls":{"On":{"Acme":{"Http":8080}}}}
//! example: {"tls":{"On":{"Acme":{"Http":null}}}}

use super::*;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    tls: Tls,
}

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
enum Tls { Off, On(CertificateIssuer) }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
enum CertificateIssuer { SelfSigned, Acme(AcmeSolver) }

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
enum AcmeSolver { Dns { zone: String }, Http(Option<u16>) }
