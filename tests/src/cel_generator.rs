//! Generates random CEL expressions over an object with fixed field names and random size limits.

use crate::rng::SeededRng;
use serde_json::{Value, json};

/// For each type: its name, its terminal productions and its recursive productions, separated by
/// semicolons.
///
/// `$type` is a nonterminal. `$x:type` binds a variable for the nonterminals after it, and `$x`
/// expands to the name of that variable.
const GRAMMAR: &[(&str, &str, &str)] = &[
    (
        "bool",
        "true; false; self.b; has(self.s); has(self.o.s); has(self.m.a); has(self.namespace);
        has(oldSelf.i)",
        "!($bool); ($bool && $bool); ($bool || $bool); ($bool ? $bool : $bool); $int == $int;
        $int < $int; $int >= $double; $uint > $int; $double != $double; $double <= $uint;
        $str == $str; $str != $str; $str < $str; $bytes == $bytes; $bytes > $bytes;
        $time < $time; $time == $time; $span >= $span; $ints == $ints; $strs == $strs;
        $strs != $strs; $map == $map; $obj == $obj; $obj != null; $objs == $objs;
        self == oldSelf; $dyn == $int; $dyn < $dyn; $str == $dyn; $int in $ints; $str in $strs;
        $str in $map; $dyn in $dyn; $str.contains($str); $str.startsWith($str);
        $str.endsWith($str); $str.matches($regex); matches($str, $regex);
        $ints.all($x:int, $bool); $strs.all($x:str, $bool); $strs.exists($x:str, $bool);
        $objs.all($x:obj, $bool); $objs.exists($x:obj, $bool);
        $objs.all($x:obj, $x.l.all($x:str, $bool)); $ints.exists_one($x:int, $bool);
        $strs.existsOne($x:str, $bool); $map.all($x:str, $bool); $map.all($x:str, $x:str, $bool);
        $strs.exists($x:int, $x:str, $bool); $ints.existsOne($x:int, $x:int, $bool);
        $dyn.all($x:dyn, $bool); $ints.isSorted(); $strs.isSorted(); sets.contains($strs, $strs);
        sets.intersects($ints, $ints); sets.equivalent($strs, $strs); $opt.hasValue();
        $opt == $opt; isURL($url); isIP($ip); isCIDR($cidr); isQuantity($amount);
        isSemver($version); isSemver($version, true); ip.isCanonical($ip); ip($ip).isLoopback();
        ip($ip).isGlobalUnicast(); ip($ip) == ip($ip); ip($ip).isLinkLocalUnicast();
        cidr($cidr).containsIP($ip); cidr($cidr).containsIP(ip($ip));
        cidr($cidr).containsCIDR($cidr); cidr($cidr) != cidr($cidr).masked();
        url($url) == url($url); $quantity.isInteger(); $quantity.isLessThan($quantity);
        $quantity == $quantity; semver($version).isGreaterThan(semver($version, true));
        semver($version) == semver($version); $format.validate($str).hasValue();
        $format == $format; format.named($str).hasValue(); type($dyn) == $type;
        type($str) == $type; bool($str); has($obj.s); has($dyn.a); has(self.?o.s)",
    ),
    (
        "int",
        "0; 1; 2; -1; 9223372036854775807; self.i; self.i; oldSelf.i; self.o.i",
        "($int + $int); ($int - $int); ($int * $int); ($int / $int); ($int % $int); -($int);
        size($str); $strs.size(); size($map); size($bytes); size($dyn); int($str); int($double);
        int($uint); int($time); int($dyn); $ints[$int]; $ints.sum(); $ints.min(); $ints.max();
        $strs.indexOf($str); $ints.lastIndexOf($int); $str.indexOf($str); $str.lastIndexOf($str);
        $str.indexOf($str, $int); $str.lastIndexOf($str, $int); $obj.i; $time.getFullYear();
        $time.getHours(); $time.getHours('+02:00'); $time.getDayOfWeek('Europe/Oslo');
        $time.getDayOfYear(); $span.getMinutes(); $span.getMilliseconds(); sign($quantity);
        $quantity.asInteger(); $quantity.compareTo($quantity); semver($version, true).minor();
        ip($ip).family(); cidr($cidr).prefixLength(); ($bool ? $int : $int);
        self.?i.orValue($int); size($map.filter($x:str, $bool));
        size($map.transformList($x:str, $x:str, $str))",
    ),
    ("uint", "0u; 3u", "uint($int); uint($str); uint($double); ($uint - $uint); ($uint * $uint)"),
    (
        "double",
        "0.0; 1.5; -2e30; 1e6; self.d",
        "double($int); double($str); ($double / $double); ($double + $double);
        [$double, $double].sum()",
    ),
    (
        "str",
        "''; 'a'; 'a,b'; '12'; ' Aé'; r'\\d'; 'true'; self.s; self.s; self.e; oldSelf.s; self.o.s;
        self.x__dash__y; self.__namespace__; self.namespace; self.m.a",
        "($str + $str); ($bool ? $str : $str); $strs[$int]; $map[$str]; $obj.s; $str.lowerAscii();
        $str.upperAscii(); $str.trim(); $str.substring($int); $str.substring($int, $int);
        $str.charAt($int); $str.replace($str, $str); $str.replace($str, $str, $int);
        $strs.join(); $strs.join($str); $strs.min(); $str.find($regex); strings.quote($str);
        string($int); string($uint); string($double); string($bytes); string($time);
        string($span); string($bool); string($dyn); string($str); string(cidr($cidr).masked());
        string(cidr($cidr).ip()); $opt.value(); $opt.orValue($str); '%s=%d'.format([$str, $int]);
        '%s'.format([$strs]); '%s'.format([$map]); '%s %s'.format([$double, $span]);
        '%.2f %x'.format([$double, $str]); '%e'.format([$double]);
        '%b %o %X'.format([$bool, $uint, $int]); '%s %s'.format([$time, $bytes]);
        '%d'.format([$dyn]); url($url).getHost(); url($url).getHostname(); url($url).getPort();
        url($url).getScheme(); url($url).getEscapedPath()",
    ),
    ("bytes", "b'a'; b''; self.y", "bytes($str); ($bytes + $bytes)"),
    (
        "time",
        "self.t; self.day; timestamp('2024-03-31T01:30:00.25Z')",
        "($time + $span); ($time - $span); timestamp($int); timestamp($str);
        timestamp(string($time))",
    ),
    (
        "span",
        "self.p; duration('90m'); duration('-1.5s')",
        "($time - $time); ($span + $span); duration($str); duration($dyn)",
    ),
    (
        "dyn",
        "self.n; self.n; dyn(1)",
        "dyn($str); dyn($int); dyn($strs); dyn($map); dyn($double); ($dyn + $dyn); $dyn[$dyn]",
    ),
    (
        "type",
        "int; string; list; map; double; null_type; google.protobuf.Duration; net.IP; type;
        optional_type",
        "type($int)",
    ),
    (
        "ints",
        "self.li; self.li; oldSelf.li; [1, 2]; []",
        "[$int, $int]; ($ints + $ints); $strs.map($x:str, $int); $ints.filter($x:int, $bool);
        $ints.map($x:int, $bool, $int); $objs.map($x:obj, $int);
        $strs.transformList($x:int, $x:str, $int)",
    ),
    (
        "strs",
        "self.ls; self.set; oldSelf.set; self.o.l; ['a', 'b']",
        "[$str]; [$str, ?$opt]; ($strs + $strs); ($bool ? $strs : $strs); $str.split($str);
        $str.split($str, $int); $str.findAll($regex); $str.findAll($regex, $int);
        $strs.filter($x:str, $bool); $objs.map($x:obj, $str); $obj.l;
        $strs.transformList($x:int, $x:str, $bool, $str); optional.unwrap([$opt]);
        [$opt].unwrapOpt(); url($url).getQuery()['q']",
    ),
    (
        "map",
        "self.m; self.m; oldSelf.m; {'a': 'b'}; {}",
        "{$str: $str}; {'a': $str, ?'b': $opt}; $map.transformMap($x:str, $x:str, $str);
        $map.transformMap($x:str, $x:str, $bool, $str);
        $strs.transformMapEntry($x:int, $x:str, {$str: $str})",
    ),
    (
        "objs",
        "self.lo; self.lo; oldSelf.lo",
        "$objs.filter($x:obj, $bool); ($objs + $objs); [$obj]",
    ),
    ("obj", "self.lo[0]", "$objs[$int]; ($bool ? $obj : $obj); $objs.last().value()"),
    (
        "opt",
        "self.?s; self.?o.s; self.m[?'a']; optional.none()",
        "optional.of($str); optional.ofNonZeroValue($str); $strs[?$int]; $strs.first();
        $opt.or($opt); self.?ls[$int]; $opt.optMap($x:str, $str); $opt.optFlatMap($x:str, $opt);
        $obj.?s",
    ),
    ("regex", "'^a'; '[a-z]+'; r'\\d*'; '^(a|b)*é?,?$'; 'a*'; self.e", "$str"),
    (
        "url",
        "'https://u@a.b:80/c d/%41?q=1&q=a+b#f'; '/a'; 'a://[::1]'; 'urn:a'; 'a'; self.s",
        "$url",
    ),
    (
        "ip",
        "'10.0.0.1'; '127.0.0.1'; 'fe80::1'; '::0:1'; '01.2.3.4'; '::ffff:1.2.3.4'; self.s",
        "$ip",
    ),
    ("cidr", "'10.0.0.0/8'; '10.0.0.1/24'; '::/0'; 'fe80::1/64'; '1.2.3.4/33'; self.s", "$cidr"),
    (
        "amount",
        "'1'; '1000m'; '1.5Gi'; '1Ki'; '1.5k'; '-2e3'; '0.0'; '1E'; '8Ei'; '1K'; '.'; 'Mi'; '1e';
        '0.1n'; '+'; self.s",
        "$amount",
    ),
    (
        "quantity",
        "quantity('2')",
        "quantity($amount); quantity($amount); $quantity.add($quantity); $quantity.sub($int)",
    ),
    (
        "version",
        "'1.2.3'; '1.2.3-a.1+b'; '1.10.0'; 'v1.02'; '1'; '1.2-a'; '01.0.00-x'; '1.2.3-01'; self.s",
        "$version",
    ),
    (
        "format",
        "format.dns1123Label(); format.dns1035LabelPrefix(); format.qualifiedName();
        format.labelValue(); format.byte()",
        "format.named('uri').value()",
    ),
];

pub struct ExpressionGenerator<'a> {
    rng: &'a mut SeededRng,
    /// The probability, in percent, that a nonterminal expands to an expression of a random type.
    type_error_percent: usize,
    variables: Vec<(String, &'static str)>,
}

impl ExpressionGenerator<'_> {
    pub fn generate_expression(
        rng: &mut SeededRng,
        type_: &str,
        type_error_percent: usize,
    ) -> String {
        let depth = 1 + rng.next_index(3);
        ExpressionGenerator { rng, type_error_percent, variables: Vec::new() }
            .expand_nonterminal(type_, depth)
    }

    fn expand_nonterminal(&mut self, type_: &str, depth: usize) -> String {
        let type_ = if self.rng.next_bool_percent(self.type_error_percent) {
            self.rng.choose_item(GRAMMAR).0
        } else {
            type_
        };
        let variables: Vec<_> = self
            .variables
            .iter()
            .filter(|(_, variable_type)| *variable_type == type_)
            .map(|(name, _)| name.clone())
            .collect();
        if !variables.is_empty() && self.rng.next_bool_percent(60) {
            return self.rng.choose_item(&variables);
        }
        let (_, leaves, compounds) = GRAMMAR.iter().find(|(name, ..)| *name == type_).unwrap();
        let productions: Vec<_> =
            if depth == 0 { leaves } else { compounds }.split(';').map(str::trim).collect();
        let (mut segments, outer_variable_count) =
            (self.rng.choose_item(&productions).split('$'), self.variables.len());
        let mut text = segments.next().unwrap().to_owned();
        for segment in segments {
            let (placeholder, rest) = segment.split_at(
                segment
                    .find(|c: char| !c.is_ascii_lowercase() && c != ':')
                    .unwrap_or(segment.len()),
            );
            if let Some(type_) = placeholder.strip_prefix("x:") {
                self.variables.push((format!("v{}", self.variables.len()), type_));
            }
            let child_depth = depth.saturating_sub(1 + usize::from(self.rng.next_bool_percent(30)));
            text += &match placeholder.trim_end_matches(':') {
                // A `$` at the end of a regex is a literal, not a nonterminal.
                "" => "$".to_owned(),
                name if name.starts_with('x') => self.variables.last().unwrap().0.clone(),
                type_ => self.expand_nonterminal(type_, child_depth) + &placeholder[type_.len()..],
            };
            text += rest;
        }
        self.variables.truncate(outer_variable_count);
        text
    }
}

/// Generates the schema of `self` in `GRAMMAR`. `bounded_percent` is the probability that a string,
/// list or map has a size limit.
pub fn generate_self_schema(rng: &mut SeededRng, bounded_percent: usize) -> Value {
    let mut add_size_limit = |mut node: Value, keyword: &str| {
        if rng.next_bool_percent(bounded_percent) {
            node[keyword] = json!(if bounded_percent == 100 {
                8
            } else {
                rng.choose_item(&[1, 3, 10, 63, 253, 1000, 20_000])
            });
        }
        node
    };
    let [s, x_y, namespace, item, member, value, inner, key, other] =
        [(); 9].map(|()| add_size_limit(json!({"type": "string"}), "maxLength"));
    let mut build_list_schema =
        |items: Value| add_size_limit(json!({"type": "array", "items": items}), "maxItems");
    let entry = json!({
        "type": "object", "required": ["s"],
        "properties": {"s": key, "i": {"type": "integer"}, "l": build_list_schema(inner)},
    });
    let mut fields = json!({
        "b": {"type": "boolean"}, "i": {"type": "integer"}, "d": {"type": "number"}, "s": s,
        "x-y": x_y, "namespace": namespace,
        "e": {"type": "string", "enum": ["a", "b+", "("]},
        "t": {"type": "string", "format": "date-time"},
        "day": {"type": "string", "format": "date"}, "p": {"type": "string", "format": "duration"},
        "li": build_list_schema(json!({"type": "integer"})), "ls": build_list_schema(item.clone()),
        "set": build_list_schema(member), "lo": build_list_schema(entry),
        "o": {
            "type": "object", "nullable": true,
            "properties": {
                "s": other, "i": {"type": "integer", "nullable": true},
                "l": build_list_schema(item),
            },
        },
    });
    fields["y"] = add_size_limit(json!({"type": "string", "format": "byte"}), "maxLength");
    fields["n"] = add_size_limit(json!({"x-kubernetes-int-or-string": true}), "maxLength");
    fields["m"] =
        add_size_limit(json!({"type": "object", "additionalProperties": value}), "maxProperties");
    fields["set"]["x-kubernetes-list-type"] = json!("set");
    if rng.next_bool_percent(50) {
        fields["lo"]["x-kubernetes-list-type"] = json!("map");
        fields["lo"]["x-kubernetes-list-map-keys"] = json!(["s"]);
    }
    json!({"type": "object", "properties": fields})
}

/// Generates a value that is valid for [`generate_self_schema`].
pub fn generate_self_value(rng: &mut SeededRng) -> Value {
    let texts = json!(["", "a", "b", "a,b", "12", " Aé", "1.5", "1h", "a-", "1.2.3", "::1"]);
    let entry = json!({"s": "a", "i": 1, "l": ["a", "b"]});
    let choices = json!({
        "b": [true, false], "i": [0, 1, 2, -7, 1.0], "d": [0, 2.5, 1234567.891, -1e-7], "s": texts,
        "x-y": texts, "namespace": texts,
        "e": ["a", "b+", "("], "t": ["2024-12-31T23:00:00-02:00", "1969-01-01T00:00:00.5Z"],
        "day": ["2024-02-29"],
        "p": ["1h", "2 days", "1.5ms"], "y": ["YQ==", "YWI=", "ab+/"], "n": [1, "a", 0],
        "li": [[], [1, 2], [2, 1, 2], [0]],
        "ls": [[], ["a"], ["b", "a", "a"], ["a", "b"]], "set": [[], ["a", "b"], ["b", "a"]],
        "lo": [[], [entry], [entry, {"s": "b", "l": []}], [{"s": "b", "l": []}, entry]],
        "o": [null, {"i": null}, entry, entry, entry], "m": [{}, {"a": "b"}, {"a": "a", "12": ""}],
    });
    let mut object = json!({});
    for (name, values) in choices.as_object().unwrap() {
        if rng.next_bool_percent(95) {
            object[name] = rng.choose_json(values);
        }
    }
    object
}
