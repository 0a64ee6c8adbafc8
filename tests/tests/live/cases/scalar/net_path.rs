//! `IpAddr`, `Ipv4Addr`, `Ipv6Addr`, `SocketAddr` and `PathBuf`, which serialize as strings.
//! example: {"gateway":"10.0.0.1","v4":"192.0.2.7","v6":"2001:db8::1","listen":"0.0.0.0:8443","dataDir":"/var/lib/data"}
//! example: {"gateway":"fd00::1","v4":"192.0.2.8","v6":"::ffff:192.0.2.1","listen":"[::1]:53","dataDir":"relative/dir"}

use super::*;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::PathBuf;

#[derive(Serialize, Deserialize, StructuralSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Spec {
    gateway: IpAddr,
    v4: Ipv4Addr,
    v6: Ipv6Addr,
    listen: SocketAddr,
    data_dir: PathBuf,
}
