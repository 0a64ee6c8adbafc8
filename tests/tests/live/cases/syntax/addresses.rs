//! Addresses that the server's formats accept, but `IpAddr` and `SocketAddr` cannot parse.
//! example: {"ip":"10.0.0.1","socket":"0.0.0.0:80","peers":{"10.0.0.1":1}}
//! example: {"ip":"2001:db8::1","socket":"[::1]:65535","peers":{"::1":1}}
//! invalid: {"ip":"192.168.001.010","socket":"0.0.0.0:80","peers":{}}
//! invalid: {"ip":["10.0.0.1"],"socket":"0.0.0.0:80","peers":{}}
//! invalid: {"ip":"10.0.0.1","socket":"0.0.0.0:99999","peers":{}}
//! invalid: {"ip":"10.0.0.1","socket":"1.2.3:80","peers":{}}
//! invalid: {"ip":"10.0.0.1","socket":"0.0.0.0:80","peers":{"10.0.0.0/8":1}}

use super::*;

use std::net::{IpAddr, SocketAddr};

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
pub struct Spec {
    ip: IpAddr,
    socket: SocketAddr,
    #[structural(max_properties = 16)]
    peers: std::collections::BTreeMap<IpAddr, u8>,
}
