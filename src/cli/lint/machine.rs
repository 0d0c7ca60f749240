//! Findings as SARIF, and as GitHub's workflow commands.

use std::path::Path;

use serde_json::{Value, json};

use crate::lint::{self, Finding, Severity};
use crate::settings::Location;
use crate::text;

/// Paths are relative to `base` where they can be, since code hosts look them up in the checkout.
pub(super) fn sarif(findings: &[Finding], base: &Path) -> Value {
    let rules = lint::rules().iter().map(|rule| {
        json!({
            "id": rule.code(),
            "name": rule.name(),
            "shortDescription": {"text": rule.name().replace('-', " ")},
            "fullDescription": {"text": rule.explanation()},
        })
    });
    let results = findings.iter().flat_map(Finding::occurrences).map(|finding| {
        json!({
            "ruleId": finding.code(),
            "level": if finding.severity() == Severity::Notice { "note" } else { finding.severity().as_str() },
            "message": {"text": sentence(finding)},
            "locations": [{"physicalLocation": {
                "artifactLocation": {"uri": uri(finding.location(), base)},
                "region": {"startLine": finding.location().line(), "startColumn": finding.location().column()},
            }}],
        })
    });
    let driver = json!({"name": "cch-top", "version": env!("CARGO_PKG_VERSION"), "rules": Value::from_iter(rules)});
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": Value::from_iter(results)}],
    })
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
