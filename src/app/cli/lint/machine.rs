//! Findings as SARIF, and as GitHub's workflow commands.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::lint::{self, Finding, Severity};
use crate::system::System;
use crate::text;

/// Paths are relative to `base` where they can be, since code hosts look them up in the checkout.
pub(super) fn sarif<'a>(findings: &[&'a Finding], base: &'a Path) -> impl Serialize {
    let rules = lint::rules().iter().map(|rule| {
        json!({
            "id": rule.code(),
            "name": rule.name(),
            "shortDescription": {"text": rule.name().replace('-', " ")},
            "fullDescription": {"text": sarif_text(rule.explanation())},
        })
    });
    let driver = json!({"name": "cch-top", "version": env!("CARGO_PKG_VERSION"), "rules": Value::from_iter(rules)});
    let results =
        findings.iter().copied().flat_map(Finding::occurrences).map(|finding| SarifResult { finding, base }).collect();
    SarifLog {
        schema: "https://json.schemastore.org/sarif-2.1.0.json",
        version: "2.1.0",
        runs: [SarifRun { tool: json!({"driver": driver}), column_kind: "unicodeCodePoints", results }],
    }
}

#[derive(Serialize)]
struct SarifLog<'a> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [SarifRun<'a>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SarifRun<'a> {
    tool: Value,
    column_kind: &'static str,
    results: Vec<SarifResult<'a>>,
}

/// A result is turned into JSON only while it is written, since a JSON tree of many thousand results takes hundreds of
/// megabytes.
struct SarifResult<'a> {
    finding: &'a Finding,
    base: &'a Path,
}

impl Serialize for SarifResult<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { finding, base } = self;
        let result = json!({
            "ruleId": finding.code(),
            "level": if finding.severity() == Severity::Notice { "note" } else { finding.severity().as_str() },
            "message": {"text": sarif_text(&sentence(finding))},
            "locations": [{"physicalLocation": {
                "artifactLocation": {"uri": uri(relative(finding, base), System::CURRENT)},
                "region": {"startLine": finding.location().line(), "startColumn": finding.location().column()},
            }}],
        });
        result.serialize(serializer)
    }
}

pub(super) fn annotation(finding: &Finding, base: &Path) -> String {
    let (location, escaped) = (finding.location(), |text: &str| text.replace('%', "%25"));
    let file = System::CURRENT.with_forward_slashes(relative(finding, base));
    let file = escaped(&text::one_line(&file)).replace(':', "%3A").replace(',', "%2C");
    let (level, line, column) = (finding.severity().as_str(), location.line(), location.column());
    format!("::{level} file={file},line={line},col={column},title={}::{}", finding.code(), escaped(&sentence(finding)))
}

fn sentence(finding: &Finding) -> String {
    format!("{}: {}. Help: {}", finding.message(), finding.consequence(), finding.help())
}

/// Escapes braces, since SARIF reads a single brace as the start of a placeholder (section 3.11.5).
fn sarif_text(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

fn relative<'a>(finding: &'a Finding, base: &Path) -> &'a Path {
    let file = finding.location().file();
    file.strip_prefix(base).unwrap_or(file)
}

fn uri(path: &Path, system: System) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    let encoded = |bytes: &[u8]| percent_encode(bytes, ESCAPED).to_string();
    if system != System::Windows {
        let bytes = path.as_os_str().as_encoded_bytes();
        return format!("{}{}", if bytes.starts_with(b"/") { "file://" } else { "" }, encoded(bytes));
    }
    let path = system.with_forward_slashes(path).replacen("//?/UNC/", "//", 1).replacen("//?/", "", 1);
    match path.as_bytes() {
        [drive, b':', rest @ ..] => format!("file:///{}:{}", char::from(*drive), encoded(rest)),
        share @ [b'/', b'/', ..] => format!("file:{}", encoded(share)),
        relative => encoded(relative),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_of_every_system_become_uris() {
        for (system, path, expected) in [
            (System::Linux, r"/my shop/a\b.json", "file:///my%20shop/a%5Cb.json"),
            (System::MacOs, ".claude/settings.json", ".claude/settings.json"),
            (System::Windows, r".claude\settings.json", ".claude/settings.json"),
            (System::Windows, r"C:\my shop\a.json", "file:///C:/my%20shop/a.json"),
            (System::Windows, r"\\?\UNC\server\share\a.json", "file://server/share/a.json"),
        ] {
            assert_eq!(uri(Path::new(path), system), expected);
        }
    }
}
