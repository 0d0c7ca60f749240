mod announced;
mod known;
mod readable;

use std::borrow::Cow;

use proptest::prelude::*;
use serde_json::json;

use super::*;

fn fake() -> String {
    ["q7Zr", "81mK", "w0Lp", "Xc4v", "Tn52"].concat()
}

#[test]
fn a_secret_is_hidden_in_each_place_and_reported() {
    for template in [
        "https://dev:§@db.example/app",
        "postgres://dev:§@db.example:5432/app",
        "https://§@errors.example/1",
        "https://audit.example/in?page=2&token=§&x=1",
        "https://audit.example/in?key=§",
        "curl -d hi https://hooks.slack.com/services/§",
        "https://discord.com/api/webhooks/§?wait=true",
        "https://api.telegram.org/bot§",
        "curl -H 'Authorization: Bearer §' x",
        "curl -H \"Authorization: token §\" x",
        r#""curl -H \"X-Api-Key: §\" x""#,
        "curl -H 'Cookie: §' x",
        "sent Bearer § twice",
        "deploy --token § --fast",
        "deploy --api-key=§",
        "curl -u dev:§ x",
        "API_KEY=§ run",
        "export PGPASSWORD='§'; psql",
        "run ${AUDIT_TOKEN:-§}",
        r#"{"password": "§", "user": "dev"}"#,
        r#"-d "{\"apiKey\":\"§\"}""#,
        "client_secret = \"§\"",
        "password: §",
        "curl -H \"Authorization: Bearer ${T:-§}\" x",
        "https://audit.example/in?token=${A:-${B:-§}}&x=1",
        "https://dev:${P:-§}@db.example/app",
        "deploy --token \"${T:-§}\"",
        "curl -udev:§ x",
        "docker login -u dev -p § registry.example",
        "redis-cli -h cache -a § ping",
    ] {
        let text = template.replace('§', &fake());
        let masked = mask(&text);
        assert_eq!(masked, template.replace('§', MASK));
        assert_eq!(mask(&masked), masked);
        assert!(is_in(&text) && !is_in(&masked), "{template}");
    }
}

#[test]
fn a_password_may_hold_any_character_and_be_said_in_prose() {
    for (text, masked) in [
        ("curl -u 'dev:pa$Zq18' x", "curl -u 'dev:***' x"),
        ("run --password 'pa$Zq18'", "run --password '***'"),
        ("https://dev:ab/c7d@db.example/app", "https://dev:***@db.example/app"),
        ("curl -b 'session=c7d9' x", "curl -b '***' x"),
        ("the password is Hunter22 for now", "the password is *** for now"),
        ("sshpass -p Hunter2 ssh -p 2222 host", "sshpass -p *** ssh -p 2222 host"),
        ("ssh jump sshpass -p Hunter2 scp -p notes.txt host:", "ssh jump sshpass -p *** scp -p notes.txt host:"),
        ("ssh cache redis-cli -a Hunter2 ping", "ssh cache redis-cli -a *** ping"),
        ("mysql -e 'use shop; show tables' -pHunter2", "mysql -e 'use shop; show tables' -p***"),
    ] {
        assert_eq!(mask(text), masked);
    }
}

#[test]
fn an_opaque_value_is_hidden_under_any_name_but_not_reported() {
    let (hex, uuid) = ("0a1b".repeat(8), "0a1b0a1b-0a1b-4a1b-8a1b-0a1b0a1b0a1b");
    for template in
        ["SHOP=§ run", "run --shop='§'", "-H 'X-Shop: §'", "https://a.example/§/in", "https://a.example?k=§"]
    {
        for value in [&hex, uuid] {
            let text = template.replace('§', value);
            assert_eq!((&*mask(&text), is_in(&text)), (&*template.replace('§', MASK), false));
        }
    }
    assert_eq!(mask(&format!("notify {0}{0}", fake())), "notify ***");
    for text in
        [format!("git show {hex}; cat /tmp/{uuid}"), format!("toolu_{0}{0} decodeUtf8WithLoneSurrogates", fake())]
    {
        assert_eq!(mask(&text), text);
    }
}

#[test]
fn a_secret_is_hidden_where_it_is_said_again() {
    let (command, said) = (format!("deploy --token {}", fake()), format!("refused {}!", fake()));
    assert_eq!(mask_output(&said, &command), "refused ***!");
    assert_eq!(mask(&format!("{command} {said}")), "deploy --token *** refused ***!");
    assert_eq!(mask("--password shop in the shop"), "--password *** in the shop");
}

#[test]
fn tokens_are_known_by_their_form() {
    for prefix in ["ghp_", "sk-ant-api03-", "xoxb-", "AKIA", "eyJhbGciOiJI.eyJzdWIi."] {
        assert_eq!(mask(&format!("use {prefix}{} now", fake())), "use *** now");
    }
    let (begin, end) = (["-----BEGIN RSA PRIV", "ATE KEY-----"].concat(), "-----END RSA PRIVATE KEY-----");
    assert_eq!(mask(&format!("{begin}\n{}\n{end}", fake())), format!("{begin}***{end}"));
}

#[test]
fn references_prose_and_code_stay() {
    for text in [
        "curl -H \"Authorization: Bearer $TOKEN\" https://dev:${PASSWORD}@host/?token=${TOKEN}",
        "API_KEY=\"$(cat ~/.key)\" run --token \"$TOKEN\" --password-file x",
        "https://hooks.slack.com/services/$SLACK_PATH https://api.telegram.org/bot${BOT}/sendMessage",
        "The token: expired. Basic usage needs a bearer token, or a password.",
        "let token = lexer.next(); if token == other { max_tokens=4096 }",
        "struct Login { password: String, token: Option<u64> }",
        "connect(token=self.token, key=name); sorted(x, key=len); token=read_token()",
        "docker run -u 1000:1000 x; date -u +%H:%M; git push -u origin main",
        "ssh://git@host/x https://host/commit/0123456789abcdef0123456789abcdef01234567",
        "run --token ${T:-} --password pre-$SUFFIX --secret \"${A:-$B}\"; curl -b jar.txt x; the token is expired",
        "http://localhost:8080/a@b https://host:port/@scope/name; docker login x && mkdir -p out",
        "grep -E 'API_KEY=' .env; pip install sk-learn-extras-for-everyone",
    ] {
        assert!(matches!(mask(text), Cow::Borrowed(_)), "{}", mask(text));
    }
}

#[test]
fn a_placeholder_is_hidden_but_not_reported() {
    for text in ["API_KEY=x", "--token YOUR_TOKEN", "SORT_KEY=created", "AUTH_SECRET=dummy-secret"] {
        assert!(mask(text).ends_with(MASK) && !is_in(text), "{text}");
    }
    assert!(!is_in("postgres://postgres:postgres@localhost/test"));
}

#[test]
fn structured_values_lose_every_literal_that_may_be_secret() {
    let server = json!({
        "args": ["--board", "--token", "plain words", format!("{0}{0}", fake()), "-y"],
        "env": {"REGION": "north", "PIN": 1234, "TOKEN": "${TOKEN}", "OTHER": "${OTHER:-fallback}"},
        "headers": {"Authorization": "Bearer $TOKEN", "X-Team": "shop"},
        "oauth": {"clientSecret": "word"},
    });
    let masked = json!({
        "args": ["--board", "--token", MASK, MASK, "-y"],
        "env": {"REGION": MASK, "PIN": MASK, "TOKEN": "${TOKEN}", "OTHER": MASK},
        "headers": {"Authorization": "Bearer $TOKEN", "X-Team": MASK},
        "oauth": {"clientSecret": MASK},
    });
    assert_eq!(mask_json(&server), masked);
    assert!(is_in_header("X-Api-Key", "made-up-value") && is_in_header("Authorization", "Bearer made-up-value"));
    assert!(!is_in_header("Authorization", "Bearer $TOKEN") && !is_in_header("Content-Type", "application/json"));
    assert!(is_in_argument(&["--token", &fake()], 1) && !is_in_argument(&["--name", &fake()], 1));
}

proptest! {
    #[test]
    fn any_text_can_be_masked(text in r#"(token|KEY|password|-u|-p|mysql |Bearer|https://|Authorization|Cookie|IDENTIFIED BY| is |value|a1b2c3|<key>|</|\$\{|SG\.|[=:@/"'`\\$ é“…{}()<>|,;&*.\n-]){0,14}"#) {
        let secrets = find(&text);
        prop_assert!(secrets.windows(2).all(|pair| pair[0].span.end < pair[1].span.start));
        prop_assert_eq!(secrets.is_empty(), matches!(mask(&text), Cow::Borrowed(_)));
    }
}

#[test]
fn a_password_after_dash_p_is_hidden_only_where_it_is_one() {
    for command in ["mysql -uroot -pHunter2 db", "sshpass -p Hunter2 ssh host"] {
        assert!(!super::mask(command).contains("Hunter2"), "{command}");
    }
    assert_eq!(super::mask("mkdir -pv out; mysql -p db"), "mkdir -pv out; mysql -p db");
}
