use crate::patterns::net::{IPV4, IPV6};
use ipnet::{IpNet, Ipv4Net, Ipv6Net};

const IPV4_NET: &str = concat_pattern!(IPV4, "/", numbers_up_to!(32));
const IPV6_NET: &str = concat_pattern!(IPV6, "/", numbers_up_to!(128));

// The format `cidr` would add nothing to the pattern. It would also need `maxItems: 0`, which
// Python's model generator applies to the length of the string.
impl_shapes! {
    IpNet => string_shape!(
        "IpNet",
        Several,
        pattern: anchored!(alternation!(IPV4_NET, IPV6_NET)),
        max_length: 49
    );
    Ipv4Net => string_shape!("Ipv4Net", Single, pattern: anchored!(IPV4_NET), max_length: 18);
    Ipv6Net => string_shape!("Ipv6Net", Several, pattern: anchored!(IPV6_NET), max_length: 49);
}
