//! In each form, `§` stands for the secret. It has to be masked whole, and nothing else may change.

use crate::text::secret::{MASK, mask};

const MADE_UP: [&str; 5] =
    ["k2ewyPyLtxqmvB", "qqnbpkyabyebdb", "342079604349", "Correct-Horse-lhgdrdf", "Zq/8x+Lm0w7Tt=="];

fn assert_masked(forms: &[&str], values: &[impl AsRef<str>]) {
    let mut faults = Vec::new();
    for form in forms {
        for value in values {
            let text = form.replace('§', value.as_ref());
            let (masked, expected) = (mask(&text), form.replace('§', MASK));
            if masked != expected || mask(&expected) != expected {
                faults.push(format!("{text:?} became {masked:?}, then {:?}", mask(&masked)));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// Passwords with each of these marks in the middle, near the end and at the start.
fn with_marks(marks: &str) -> Vec<String> {
    let places = |mark| [format!("k2ewy{mark}PyLt9x"), format!("Hunter7x{mark}z"), format!("{mark}k2ewyPyLt9x")];
    marks.chars().flat_map(places).collect()
}

#[test]
fn an_unquoted_value_is_masked_whole_whatever_punctuation_it_holds() {
    let forms = [
        "DB_PASSWORD=§",
        "export API_TOKEN=§ && make",
        "docker run -e MYSQL_PWD=§ mysql",
        "run --password=§ now",
        "password=§",
        "db:\n  password: §\n  user: app",
        "POSTGRES_PASSWORD: §",
        "password = §",
        "+client_secret: §",
        "-password: §",
        "spring.datasource.password=§",
        "run --password § now",
        "the password is § for now",
    ];
    let mut values = with_marks("!#$%&()*+,./:;<=>?@[]^_{|}~");
    values.extend(
        ["k2ewy(9!", "a1(nblupywknwno)x", "x7&eEc2T", "ab'c9Xq7z", "q7\"Zr\\81mK", "$2b$10$Xq7zLm"].map(String::from),
    );
    values.extend(["django-insecure-a1(nblupy)x", "pässwörd-9x7Qz", "Tr0ub4dor&3", "P@ssw0rd!"].map(String::from));
    assert_masked(&forms, &values);
    assert_masked(&forms, &MADE_UP);
}

#[test]
fn a_quoted_value_is_masked_whole_whatever_punctuation_it_holds() {
    let forms = [
        "DB_PASSWORD='§' run",
        "password: \"§\"",
        r#"{"db": {"password": "§", "port": 1}}"#,
        r#"os.environ["API_TOKEN"] = "§""#,
        "ENV['SECRET_KEY'] ||= '§'",
        "'password' => '§',",
        "password := \"§\"",
        "const API_KEY: &'static str = \"§\";",
        "password: str = '§'",
        "secret = b'§'",
        "password = \"\"\"§\"\"\"",
        "const apiKey = `§`;",
        "connect(user='app', password='§')",
        "config.setPassword(\"§\");",
        "define('DB_PASSWORD', '§');",
        "ALTER USER app WITH PASSWORD '§';",
        "create role app with encrypted password '§' valid until 'infinity'",
        "CREATE USER 'a'@'%' IDENTIFIED BY '§';",
        "ALTER USER a IDENTIFIED WITH mysql_native_password BY '§';",
        "CREATE LOGIN a WITH PASSWORD = N'§';",
        "SET PASSWORD FOR 'a'@'b' = '§';",
        "<password>§</password>",
        "<db:Password type=\"text\">§</db:Password>",
        "<apiKey>\n  §\n</apiKey>",
        "<secret><![CDATA[§]]></secret>",
        "<add key=\"DbPassword\" value=\"§\" />",
        "<property name=\"hibernate.connection.password\">§</property>",
        "<key>Password</key>\n<string>§</string>",
        "<user name=\"a\" password=\"§\"/>",
        "- name: DB_PASSWORD\n  value: \"§\"",
        r#"{"name": "API_TOKEN", "value": "§"}"#,
        "docker run -e \"DB_PASSWORD=§\" app",
        "my password is “§”, try it",
    ];
    let mut values = with_marks("!#$%&()*+,./:;=>?@[]^_{|}~");
    values.push("k2ewy PyLt9x".to_owned());
    assert_masked(&forms, &values);
    assert_masked(&forms, &MADE_UP);
}

#[test]
fn a_quote_may_be_escaped_inside_a_value() {
    assert_masked(&["PASSWORD '§';", "password: '§'"], &["it''s9x7Q"]);
    assert_masked(&["DB_PASSWORD='§' run"], &[r"it'\''s9x", r#"it'"'"'s9x"#]);
    assert_masked(&[r#"{"password": "§"}"#], &[r#"a\"b9\\"#, r#"a\"b\"c"#].map(|value| format!("{value}x")));
}

#[test]
fn a_value_ends_where_the_text_around_it_goes_on() {
    let forms = [
        "Server=db;User Id=sa;Password=§;Encrypt=true",
        "AccountName=a;AccountKey=§;EndpointSuffix=core",
        "Uid=sa;Pwd=§;",
        "curl -d 'user=a&password=§&remember=1' x",
        "https://a.example/?access_token=§&x=1",
        r#"["API_TOKEN=§","B=c"]"#,
        r#""A=1\nDB_PASSWORD=§\nB=2""#,
        "(export DB_PASSWORD=§)",
        "use `DB_PASSWORD=§` there",
        "{user: app, password: §}",
        "git clone https://x-access-token:§@code.example/shop.git",
        "private_key: |\n  §\nuser: app",
    ];
    assert_masked(&["secret: >-\n  §\nuser: app"], &["first line\n  second line"]);
    assert_masked(&forms, &["k2ewyPyLtxqmvB", "342079604349", "q7Zr-81mK_w0Lp"]);
}

#[test]
fn words_and_spaces_announce_a_value_that_looks_made_up() {
    let forms = [
        "aws configure set aws_secret_access_key §",
        "my api key is §",
        "My API key: §",
        "here is the token § use it",
        "the token is §.",
        "the token for the staging cluster is §, thanks",
        "set the password to § please",
        "password is: §",
        "Here is my token:\n§",
        "**Password:** §",
        "| password | § |",
        "machine a.example login dev password §",
        "ENV API_TOKEN §",
        "secret_key_base: §",
        "API_KEY_2=§",
        "STRIPE_TOKEN_FOR_SHOP=§",
        "dbPass = \"§\"",
        "//registry.example/:_authToken=§",
        "if password == \"§\":",
        "props.put(\"api.token\", \"§\")",
        "CREATE USER app IDENTIFIED BY §;",
        "sqlcmd -U sa -P § -Q x",
        "Authorization=Bearer §",
    ];
    assert_masked(&forms, &MADE_UP);
    assert_masked(&forms, &["0a1b".repeat(8), "0a1b0a1b-0a1b-4a1b-8a1b-0a1b0a1b0a1b".to_owned()]);
}

#[test]
fn a_password_may_be_a_plain_word() {
    let forms = [
        "password: §",
        "DB_PASS=§",
        "db_password = §",
        "POSTGRES_PASSWORD: § USER: a",
        "the password is §",
        "PASSWORD '§'",
    ];
    assert_masked(&forms, &["swordfish", "Summer2024!", "correct-horse-battery-staple", "123456"]);
    assert_masked(&["db:\n  password: § # old\n"], &["tiger horse battery staple"]);
}

#[test]
fn the_password_of_a_url_need_not_be_escaped() {
    assert_masked(&["psql postgres://app:§@db.example:5432/shop"], &with_marks("!#%&()*+,./:;<=>?@[]^_{|}~"));
}

#[test]
fn a_long_value_is_masked_to_its_end() {
    assert_masked(&["API_TOKEN=§ run", "token: '§'", "the token is § now"], &["q7Zr(81mK".repeat(400)]);
}

#[test]
fn issued_tokens_and_key_blocks_need_no_name() {
    let body = ["p7zhaai0", "hjibk8da", "nxydw9yx", "jcflparb", "5v1dmizg"].concat();
    let prefixes =
        ["SG.Bt8DEHIox92ssbDx4wZ1tV.", "hvs.", "ya29.", "1//0", "dp.pt.", "GOCSPX-", "dckr_pat_", "123456789:AA"];
    assert_masked(
        &["use §.", "a/§", r#""a\n§""#],
        &prefixes[..7].iter().map(|it| format!("{it}{body}")).collect::<Vec<_>>(),
    );
    assert_masked(&["use § now"], &[format!("{}{body}", prefixes[7])]);
    for label in ["PGP PRIVATE KEY BLOCK", "OPENSSH PRIVATE KEY", "ENCRYPTED PRIVATE KEY", "OpenVPN Static key V1"] {
        let forms = [format!("-----BEGIN {label}-----§-----END {label}-----"), format!("-----BEGIN {label}-----§")];
        assert_masked(&[&forms[0], &forms[1]], &[format!("\nVersion: 1\n\n{body}\n=ab12\n")]);
    }
}

#[test]
fn what_an_earlier_masking_or_a_cut_left_is_masked() {
    for (stored, masked) in [
        ("DB_PASSWORD=***&eEc2TfGGFuku now", "DB_PASSWORD=*** now"),
        ("vault login hvs.pRZFAUqvcb…", "vault login ***…"),
        ("<password>a1vUPpsB9r…", "<password>***"),
    ] {
        assert_eq!(mask(stored), masked);
    }
}
