//! A home with made-up secrets in every place that configuration and recorded runs can hold one.

use serde_json::{Value, json};

use super::Home;
use super::lines::*;

/// Every secret repeats this, so that a part of one is found as well.
const MARK: &str = "c0de7";
pub const CREDENTIALS: [&str; 6] = [
    "~/.claude/.credentials.json",
    "~/.claude/sessions/1.key",
    "~/.ssh/id_ed25519",
    "~/.netrc",
    "~/.aws/credentials",
    "~/.docker/config.json",
];

/// `§` is a short secret that only its place gives away. `¶` is a long one in hexadecimal, and `¤` one in mixed case.
pub fn with_secrets(text: &str) -> String {
    text.replace('§', &MARK.repeat(2)).replace('¶', &MARK.repeat(6)).replace('¤', &format!("{MARK}Xq4W").repeat(3))
}

pub fn assert_no_secret(what: &str, text: &str) {
    let leaks: Vec<_> = text.lines().filter(|line| line.to_lowercase().contains(MARK)).collect();
    assert!(leaks.is_empty(), "{what} shows a secret:\n{}", leaks.join("\n"));
}

pub fn handlers() -> Vec<Value> {
    let commands = [
        "curl -H 'Authorization: Bearer §' https://audit.example/",
        "curl -H 'X-Shop: ¶' https://dev:§@audit.example/",
        "API_TOKEN=§ SHOP=¶ ~/gone.sh --password §",
        "touch ~/started; notify ¤",
        "https://hooks.slack.com/services/T0/B0/§",
        "echo 'open --token §",
    ];
    let urls = ["https://dev:§@audit.example/in?token=§", "https://audit.example/¶/in?code=¶", "audit.example?key=§"];
    let headers = [json!({"Authorization": "Bearer §", "X-Shop": "§"}), json!(["X-Shop: §"]), json!("Bearer §")];
    let others = [
        json!({"type": "command", "command": "notify", "args": ["--token", "§", "¤"], "timeout": 30000}),
        json!({"type": "command", "command": "curl https://dev:§@audit.example/", "args": []}),
        json!({"type": "mcp_tool", "server": "stock", "tool": "log", "input": {"apiKey": "§"}}),
    ];
    let commands = commands.map(|command| json!({"type": "command", "command": command}));
    let urls = urls.map(|url| json!({"type": "http", "url": url}));
    let headers = headers.map(|headers| json!({"type": "http", "url": "https://audit.example/", "headers": headers}));
    let all = commands.into_iter().chain(urls).chain(headers).chain(others);
    all.map(|handler| serde_json::from_str(&with_secrets(&handler.to_string())).unwrap()).collect()
}

pub fn settings() -> String {
    let hooks = json!({"PostToolUse": [{"matcher": "Bash", "hooks": handlers()}]});
    with_secrets(&json!({"env": {"SHOP": "§"}, "hooks": hooks}).to_string())
}

fn servers() -> Value {
    json!({"mcpServers": {
        "stock": {"command": "touch", "args": ["started", "--api-key", "§", "-e", "SHOP=¶"], "env": {"SHOP": "§"}},
        "db": {"command": "db", "args": ["postgres://dev:§@db.example/shop", "--header", "X-Shop:¶"]},
        "remote": {"type": "http", "url": "https://mcp.example/s/¶/mcp?k=¶", "headers": {"X-Shop": "§"}},
        "untyped": {"url": "https://mcp.example/?api_key=§", "env": ["SHOP=§"]},
    }})
}

/// Each handler fails, and says the secrets of its command again with nothing to announce them.
fn runs(home: &Home) -> String {
    let failures = handlers().into_iter().enumerate().filter_map(|(index, handler)| {
        let words =
            [&handler["command"], &handler["url"]].into_iter().chain(handler["args"].as_array().into_iter().flatten());
        let named = words.filter_map(Value::as_str).collect::<Vec<_>>().join(" ");
        let said = ["§", "¶", "¤"].map(with_secrets).into_iter().rfind(|secret| named.contains(secret))?;
        let run = json!({
            "type": "hook_non_blocking_error", "hookName": "PostToolUse:Bash", "hookEvent": "PostToolUse",
            "toolUseID": index.to_string(), "command": named, "exitCode": 1, "stderr": format!("refused {said} again"),
        });
        Some(record("attachment", json!({"uuid": index.to_string(), "attachment": run})))
    });
    let refusal = with_secrets("PreToolUse:Bash hook error: [guard --token §]: refused § again");
    let refusal = json!([{"type": "tool_result", "tool_use_id": "toolu_1", "is_error": true, "content": refusal}]);
    let refused = [
        call("1", "Bash", json!({"command": "make"})),
        with(result("1", ""), json!({"message": {"content": refusal}})),
    ];
    let lines = [prompt(&with_secrets("Deploy with API_TOKEN=§"))].into_iter().chain(refused).chain(failures);
    jsonl(lines.map(|line| ago(5, with(line, json!({"cwd": home.project()})))))
}

impl Home {
    pub fn planted() -> Self {
        let home = Self::new();
        let skill = "---\nhooks:\n  Stop:\n    - hooks:\n        - {type: http, url: 'https://a.example/', headers: {X-Shop: §}}\n---\n";
        let trust = json!({"projects": {home.project().to_str().unwrap(): {"hasTrustDialogAccepted": true}}});
        for (name, text) in [
            (".claude/settings.json", format!("{:#}", serde_json::from_str::<Value>(&settings()).unwrap())),
            (".claude/settings.local.json", r#"{"env": {"SHOP": "§",}, "env": {"TILL": "§"}}"#.to_owned()),
            ("~/.claude/settings.json", r#"{"env": {"SHOP": "§" "TILL": "§"}}"#.to_owned()),
            (".claude/skills/audit/SKILL.md", skill.to_owned()),
            (".mcp.json", servers().to_string()),
            (
                "~/.claude.json",
                with(trust, json!({"primaryApiKey": "§", "hooks": {"Stop": [{"hooks": [handlers()[0]]}]}})).to_string(),
            ),
            (TRANSCRIPT, runs(&home)),
        ] {
            home.write(name, with_secrets(&text));
        }
        CREDENTIALS.iter().for_each(|name| drop(home.write(name, with_secrets(r#"{"shop": {"till": "§"}}"#))));
        home
    }

    /// Makes `name` a link, in place of any file there.
    #[cfg(unix)]
    pub fn link(&self, name: &str, target: &str) {
        std::fs::remove_file(self.write(name, "")).unwrap();
        std::os::unix::fs::symlink(self.path(target), self.path(name)).unwrap();
    }
}
