//! Tests `to_markdown` by parsing its output.

use crate::support::{build_crd_with_spec, build_implication, build_key_test, build_tagged_enum};
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};
use rand::prelude::*;
use serde_json::{Value, json};
use structural_schema_check::{from_yaml, to_markdown};

fn parse_markdown(markdown: &str) -> Parser<'_> {
    Parser::new_ext(
        markdown,
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH,
    )
}

/// Returns the rendered rows of the tables with `N` columns below the heading of `spec`.
fn extract_table_rows<const N: usize>(spec: Value) -> Vec<[String; N]> {
    let markdown = to_markdown(&build_crd_with_spec(spec)).unwrap();
    let (mut rows, mut cells, mut text) = (Vec::new(), Vec::new(), String::new());
    for event in parse_markdown(&markdown[markdown.find("\n### ").unwrap()..]) {
        match event {
            Event::Start(Tag::TableRow) => cells.clear(),
            Event::Start(Tag::TableCell) => text.clear(),
            Event::Text(part) | Event::Code(part) => text += &part,
            Event::InlineHtml(tag) if &*tag == "<br>" => text += " / ",
            Event::End(TagEnd::TableCell) => cells.push(text.clone()),
            Event::End(TagEnd::TableRow) => rows.extend(<[String; N]>::try_from(cells.clone())),
            _ => {}
        }
    }
    rows
}

/// Loads the golden schema `name`, which the derive emits for one kind of enum.
fn load_golden_schema(name: &str) -> Value {
    from_yaml(std::fs::read(format!("../tests/tests/schemas/golden/{name}.yaml")).unwrap())
        .unwrap()
        .remove(0)
}

#[test]
fn to_markdown_lists_type_default_limits_and_rules_of_field() {
    let spec = json!({"type": "object", "required": ["zones"], "properties": {
        "keep": {
            "description": "Days\nto keep.",
            "type": "integer",
            "default": 7,
            "minimum": 0,
            "exclusiveMinimum": true,
            "x-kubernetes-validations": [
                {"rule": "self != 13", "message": "is unlucky"}, {"rule": "self != 4 || false"},
            ],
        },
        "port": {"x-kubernetes-int-or-string": true, "maximum": 9, "pattern": "^a|b$"},
        "time": {"type": "string", "format": "date", "minItems": 1, "maxItems": 0},
        "zones": {
            "type": "array", "maxItems": 3, "items": {"type": "string", "enum": ["on", "east"]},
        },
    }});
    let keep = "Days to keep. / Is greater than 0. / Rule: is unlucky / Rule: self != 4 || false";
    assert_eq!(
        extract_table_rows(spec),
        [
            ["keep", "integer", "", "7", keep],
            [
                "port",
                "integer or string",
                "",
                "",
                "Is at most 9 if it is an integer; matches ^a|b$ if it is a string."
            ],
            ["time", "string (date)", "", "", ""],
            [
                "zones",
                "list of string",
                "yes",
                "",
                "Has at most 3 items. / Each item: Is 'on' or east."
            ],
        ]
    );
}

#[test]
fn to_markdown_lists_variants_of_derived_enum() {
    for (name, variants) in [
        (
            "internal",
            &[
                ["Anonymous", "Nothing more."],
                ["Basic", "Has realm and user."],
                ["Token", "Has realm; may have audience."],
            ][..],
        ),
        (
            "internal_shared_field",
            &[
                ["Vlan", "Has id; id is at least 1 and at most 4094."],
                ["Vxlan", "May have id."],
                ["Unknown", "Nothing more."],
            ],
        ),
        (
            "adjacent",
            &[
                ["Manual", "Has no with."],
                ["Cron", "Has with; with is a string."],
                ["Every", "Has with; with is an integer."],
            ],
        ),
        ("external", &[["Inline", "Has Inline."], ["Secret", "Has Secret."]]),
        (
            "external_with_unit",
            &[
                ["Something", "Is Something."],
                ["SomethingElse", "Is an object; has only SomethingElse."],
            ],
        ),
        // The field table already lists everything that these variants require.
        ("untagged_in_a_list", &[]),
        (
            "untagged_with_several_keys",
            &[["token", "Has token."], ["password and user", "Has password and user."]],
        ),
        (
            "flattened_option",
            &[["cert and key", "Has cert and key."], ["otherwise", "Has no cert or key."]],
        ),
    ] {
        assert_eq!(extract_table_rows(load_golden_schema(name)), variants, "{name}");
    }
}

#[test]
fn to_markdown_lists_variants_of_foreign_union() {
    let union = |branches: Value| {
        let text = json!({"type": "string"});
        extract_table_rows(json!({
            "type": "object",
            "properties": {"type": text, "a": text, "b": text},
            "oneOf": branches,
        }))
    };
    let tagged = json!([
        {"required": ["type", "a"], "properties": {"type": {"enum": ["A"]}}},
        {
            "required": ["type"],
            "properties": {"type": {"enum": ["B", "C"]}, "b": {"format": "ipv4"}},
        },
    ]);
    assert_eq!(union(tagged), [["A", "Has a."], ["B or C", "b has the format ipv4."]]);
    let negated = json!([
        {"properties": {"type": {"enum": ["IP"]}, "a": {"format": "ipv4"}}},
        {"properties": {"type": {"not": {"enum": ["IP"]}}}},
    ]);
    assert_eq!(union(negated), [["IP", "a has the format ipv4."], ["not IP", "Nothing more."]]);
    let unnamed =
        json!([{"properties": {"a": {"maxLength": 1}}}, {"properties": {"b": {"pattern": "b"}}}]);
    assert_eq!(union(unnamed), [["1", "a has at most 1 character."], ["2", "b matches b."]]);
    let (a, b) = (json!({"required": ["a"]}), json!({"required": ["b"], "properties": {"b": {}}}));
    let optional = json!([{"not": {"anyOf": [a, {"required": ["b"]}]}}, a, b]);
    assert_eq!(
        union(optional),
        [["otherwise", "Has no a or b."], ["a", "Has a."], ["b", "Has b."]]
    );
}

#[test]
fn to_markdown_lists_key_conditions_of_large_tagged_enum_once() {
    for (content, subject) in [(None, ""), (Some("value"), "value ")] {
        let rows = extract_table_rows::<2>(build_tagged_enum(20, content, true));
        assert_eq!(rows[3][0], "V3");
        assert_eq!(rows[3][1].to_lowercase(), format!("{subject}has a3."));
        let conditions = (0..20)
            .map(|index| format!("{subject}has no a{index} or b{index} unless type is v{index}"));
        assert_eq!(rows[20][0], "every variant");
        assert_eq!(rows[20][1].to_lowercase(), Vec::from_iter(conditions).join("; ") + ".");
    }
}

#[test]
fn to_markdown_lists_shared_keys_of_large_untagged_enum_in_variant_table() {
    let require = |key: &str| json!({"required": [key]});
    let reject = |key| json!({"not": require(key)});
    let fields = ["a", "b", "c", "x", "y"].map(|name| (name, json!({"type": "string"})));
    let exemption = build_implication(json!({"not": require("a")}), reject("x"));
    let schema = json!({
        "type": "object",
        "properties": Value::from_iter(fields),
        "oneOf": [require("a"), require("b"), require("c")],
        "allOf": [
            build_implication(build_key_test(["a", "b"]), exemption),
            build_implication(require("b"), reject("y")),
            build_implication(require("c"), reject("x")),
            build_implication(require("c"), json!({"required": ["c", "y"]})),
        ],
    });
    assert_eq!(
        extract_table_rows(schema),
        [
            ["a", "Has a."],
            ["b", "Has b; has no y."],
            ["c and y", "Has c and y; has no x."],
            ["any with a or b", "Has no x unless it has a."],
        ]
    );
}

#[test]
fn to_markdown_links_resolve_to_unique_anchors() {
    let long = json!({"type": "string", "pattern": "a".repeat(200)});
    let build_inner = |name: &str| json!({"type": "object", "properties": {name: long}});
    let spec = json!({
        "type": "object",
        "properties": {
            "a-b": build_inner("a"),
            "a.b": build_inner("b"),
            "A_b": {"type": "array", "items": build_inner("c")},
        },
    });
    let markdown = to_markdown(&build_crd_with_spec(spec)).unwrap();
    assert_eq!(markdown.matches(&"a".repeat(200)).count(), 1, "a long pattern must appear once");
    let mut links = 0;
    for event in parse_markdown(&markdown) {
        if let Event::Start(Tag::Link { dest_url, .. }) = event {
            links += 1;
            assert_eq!(
                markdown.matches(&format!("<a id=\"{}\">", &dest_url[1..])).count(),
                1,
                "{dest_url}"
            );
        }
    }
    assert_eq!(links, 7);
}

#[test]
fn to_markdown_structure_is_independent_of_crd_text() {
    let structure = |text: &str| {
        let rule =
            json!({"rule": "true", "message": format!("m{}", text.replace(['\n', '\r'], ""))});
        let field = json!({
            "type": "string",
            "description": text,
            "default": text,
            "enum": [text],
            "x-kubernetes-validations": [rule],
        });
        let object = json!({"type": "object", "description": text, "properties": {text: field}});
        let markdown = to_markdown(&build_crd_with_spec(
            json!({"type": "object", "properties": {text: object}}),
        ))
        .unwrap();
        let markup = parse_markdown(&markdown).filter_map(|event| match event {
            Event::Text(_) | Event::Code(_) | Event::Start(Tag::Paragraph) | Event::End(_) => None,
            Event::InlineHtml(tag) if ["<br>", "<code>", "</code>"].contains(&&*tag) => None,
            Event::Start(Tag::Link { link_type: LinkType::Autolink, .. }) => None,
            Event::Start(tag) => Some(format!("{:?}", tag.to_end())),
            Event::InlineHtml(tag) if tag.starts_with("<a id=\"example-com") => {
                Some("anchor".into())
            }
            other => Some(format!("{other:?}")),
        });
        (markup.collect::<Vec<_>>(), markdown)
    };
    let fragments = [
        "a",
        " ",
        "\n",
        "\n\n",
        "\r",
        "    ",
        "|",
        "\\",
        "`",
        "```",
        "*",
        "_",
        "__",
        "# ",
        "- ",
        "1. ",
        "1) ",
        "> ",
        "===",
        "---",
        "~~",
        "$",
        "<b>",
        "<!--",
        "&amp;",
        "[a](b)",
        "![a](b)",
        "[a]: b",
        "<http://a>",
        "+ ",
    ];
    let (plain, mut rng) = (structure("a").0, StdRng::seed_from_u64(1));
    for _ in 0..600 {
        let text: String =
            (0..rng.random_range(1..6)).map(|_| *fragments.choose(&mut rng).unwrap()).collect();
        let (markup, markdown) = structure(&text);
        assert_eq!(markup, plain, "{text:?} gives\n{markdown}");
    }
}

#[test]
fn to_markdown_escapes_markup_in_text() {
    let text = r"<b>*a*</b> | [b](c) &amp; \ _d_ $e$";
    let spec =
        json!({"type": "object", "properties": {text: {"type": "string", "description": text}}});
    assert_eq!(extract_table_rows(spec), [[text, "string", "", "", text]]);
}

/// Renders `description` as GitHub does, and returns the table cell that contains it.
fn render_description(description: &str) -> String {
    let field = json!({"type": "string", "description": description});
    let crd = build_crd_with_spec(json!({"type": "object", "properties": {"a": field}}));
    let mut options = comrak::Options::default();
    let extension = &mut options.extension;
    (extension.table, extension.autolink, extension.strikethrough) = (true, true, true);
    let html = comrak::markdown_to_html(&to_markdown(&crd).unwrap(), &options);
    html.rsplit("<td>").next().unwrap().split("</td>").next().unwrap().to_owned()
}

#[test]
fn to_markdown_keeps_urls_intact_on_github() {
    for url in [
        "https://example.com/docs/names/#names",
        "https://example.com/a_/_b~c/*d*/$e?f=1&g=2",
        "http://example.com/wiki/Set_(mathematics)",
    ] {
        let link = format!("<a href=\"{url}\">{url}</a>").replace('&', "&amp;");
        for (before, after) in [("", ""), ("See ", "."), ("(", "), b"), ("[a](", ")"), ("*", "*")] {
            let html = render_description(&format!("{before}{url}{after}"));
            assert_eq!(html, format!("{before}{link}{after}"));
        }
    }
    assert_eq!(
        render_description("www.example.com/#a|b"),
        "<a href=\"http://www.example.com/#a\">www.example.com/#a</a>|b"
    );
    assert_eq!(render_description("ftp://example.com/#a"), "ftp://example.com/#a");
}

#[test]
fn to_markdown_prints_repeated_type_and_unchanged_version_once() {
    let build_probe = |description: &str| {
        let port = json!({"type": "object", "properties": {"number": {"type": "integer"}}});
        json!({"type": "object", "description": description, "properties": {"port": port}})
    };
    let others = json!({"type": "array", "items": build_probe("Third.")});
    let fields = json!({"a": build_probe("First."), "b": build_probe("Second."), "c": others});
    let spec = json!({"type": "object", "properties": fields});
    let mut crd = build_crd_with_spec(spec.clone());
    crate::support::add_version(&mut crd, spec);
    let markdown = to_markdown(&crd).unwrap();
    for (text, count) in [
        ("| `number` |", 1),
        ("(#example-com-v1-thing-spec-a)", 3),
        ("Second.", 1),
        ("Each item: Third.", 1),
        ("The schema is that of [Thing v1](#example-com-v1-thing).", 1),
        ("\n- ", 0),
    ] {
        assert_eq!(markdown.matches(text).count(), count, "{text:?} in\n{markdown}");
    }
}

#[test]
fn to_markdown_adds_table_of_contents_to_long_page() {
    let build_object = |name: &str, field| json!({"type": "object", "properties": {name: field}});
    let fields = ["a", "b", "c", "d"].map(|name| {
        (name.to_owned(), build_object("inner", build_object(name, json!({"type": "string"}))))
    });
    let spec = json!({"type": "object", "properties": serde_json::Map::from_iter(fields)});
    let markdown = to_markdown(&build_crd_with_spec(spec)).unwrap();
    let contents: Vec<_> = markdown.split("\n\n").nth(2).unwrap().lines().collect();
    assert_eq!(
        contents[..3],
        [
            "- [Thing v1](#example-com-v1-thing)",
            "  - [`spec`](#example-com-v1-thing-spec)",
            "    - [`spec.a`](#example-com-v1-thing-spec-a)",
        ]
    );
    assert_eq!(contents.len(), 6);
}
