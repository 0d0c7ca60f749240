//! Findings as SARIF, and as GitHub's workflow commands.

use std::path::Path;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::lint::{self, Finding, Severity};
use crate::settings::Location;
use crate::text;

/// Paths are relative to `base` where they can be, since code hosts look them up in the checkout.
pub(super) fn sarif<'a>(findings: &'a [Finding], base: &'a Path) -> impl Serialize {
    let rules = lint::rules().iter().map(|rule| {
        json!({
            "id": rule.code(),
            "name": rule.name(),
            "shortDescription": {"text": rule.name().replace('-', " ")},
            "fullDescription": {"text": rule.explanation()},
        })
    });
    let driver = json!({"name": "cch-top", "version": env!("CARGO_PKG_VERSION"), "rules": Value::from_iter(rules)});
    let results = findings.iter().flat_map(Finding::occurrences).map(|finding| Reported { finding, base }).collect();
    Log {
        schema: "https://json.schemastore.org/sarif-2.1.0.json",
        version: "2.1.0",
        runs: [Run { tool: json!({"driver": driver}), column_kind: "unicodeCodePoints", results }],
    }
}

#[derive(Serialize)]
struct Log<'a> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Run<'a>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run<'a> {
    tool: Value,
    column_kind: &'static str,
    results: Vec<Reported<'a>>,
}

/// Becomes JSON only as it is written, since a tree of many thousand results takes hundreds of megabytes.
struct Reported<'a> {
    finding: &'a Finding,
    base: &'a Path,
}

impl Serialize for Reported<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { finding, base } = self;
        let result = json!({
            "ruleId": finding.code(),
            "level": if finding.severity() == Severity::Notice { "note" } else { finding.severity().as_str() },
            "message": {"text": sentence(finding)},
            "locations": [{"physicalLocation": {
                "artifactLocation": {"uri": uri(finding.location(), base)},
                "region": {"startLine": finding.location().line(), "startColumn": finding.location().column()},
            }}],
        });
        result.serialize(serializer)
    }
}

pub(super) fn annotation(finding: &Finding, base: &Path) -> String {
    let (location, escaped) = (finding.location(), |text: &str| text.replace('%', "%25"));
    let file = location.file().strip_prefix(base).unwrap_or(location.file()).to_string_lossy();
    let file = escaped(&text::one_line(&file)).replace(':', "%3A").replace(',', "%2C");
    let (level, line, column) = (finding.severity().as_str(), location.line(), location.column());
    format!("::{level} file={file},line={line},col={column},title={}::{}", finding.code(), escaped(&sentence(finding)))
}

fn sentence(finding: &Finding) -> String {
    format!("{}: {}. Help: {}", finding.message(), finding.consequence(), finding.help())
}

fn uri(location: &Location, base: &Path) -> String {
    const ESCAPED: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    let path = location.file().strip_prefix(base).unwrap_or(location.file());
    let encoded = percent_encoding::percent_encode(path.as_os_str().as_encoded_bytes(), ESCAPED);
    format!("{}{encoded}", if path.has_root() { "file://" } else { "" })
}
