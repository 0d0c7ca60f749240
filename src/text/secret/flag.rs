//! Finds secrets after flags such as `-p`, whose names do not suggest one.

use std::ops::Range;

use super::span::{Confidence, SecretSpan};
use super::value::{Candidate, skip_spaces, text_before};

/// Programs with the flag that takes their secret. In other programs the same flag means something else.
#[rustfmt::skip]
const SECRET_FLAGS: &[(&str, &str)] = &[
    ("docker login", "-p"), ("podman login", "-p"), ("az login", "-p"), ("oc login", "-p"), ("registry login", "-p"),
    ("mongosh ", "-p"), ("mongo ", "-p"), ("mongodump ", "-p"), ("redis-cli", "-a"), ("sqlcmd ", "-P"), ("zip ", "-P"),
    ("ldapsearch ", "-w"), ("mosquitto_", "-P"), ("gh secret set", "-b"), ("gh secret set", "--body"),
    ("openssl ", "-passin"), ("openssl ", "-passout"), ("openssl ", "-pass"),
];

pub fn secret(text: &str, word: &Range<usize>) -> Option<SecretSpan> {
    let flag = Some(&text[word.clone()]).filter(|flag| flag.starts_with('-'))?;
    let earlier = text_before(text, word.start, 120);
    let statement = earlier.rsplit([';', '|', '&']).next().unwrap_or_default();
    let next = if text[word.end..].starts_with('=') { word.end + 1 } else { skip_spaces(text, word.end) };
    let operand =
        || (next > word.end).then(|| Candidate::at(text, next)).filter(|value| !value.text().starts_with('-'));
    let glued = || Candidate::at(text, word.start + 2);
    match flag {
        "-u" | "--user" | "--proxy-user" => password_of(&operand()?),
        // The program that sshpass starts may have a `-p` of its own.
        "-p" if earlier.trim_end().ends_with("sshpass") => operand()?.secret(Confidence::Likely),
        "-b" if statement.contains("curl") => {
            operand().filter(|it| it.text().contains('='))?.secret(Confidence::Possible)
        }
        _ if flag.starts_with("-u") && statement.contains("curl") => password_of(&glued()),
        _ if flag.starts_with("-p")
            && (["mysql", "mariadb"].iter().any(|program| earlier.contains(program))
                || earlier.trim_end().ends_with("sshpass")) =>
        {
            glued().secret(Confidence::Likely)
        }
        _ => {
            SECRET_FLAGS.iter().find(|(program, known)| flag == *known && statement.contains(program))?;
            // OpenSSL can also be told where to find the password.
            let is_source =
                |value: &Candidate| ["env:", "file:", "fd:", "stdin"].iter().any(|it| value.text().starts_with(it));
            operand().filter(|value| !is_source(value))?.secret(Confidence::Likely)
        }
    }
}

fn password_of(login: &Candidate<'_>) -> Option<SecretSpan> {
    let (user, password) = login.text().split_once(':')?;
    // `docker -u 1000:1000` and `date -u +%H:%M` hold no password.
    let is_login = !user.starts_with('+') && user.parse::<u32>().is_err() && !password.starts_with("//");
    is_login.then(|| login.skip(user.len() + 1).secret(Confidence::Likely))?
}
