//! Takes URLs apart. Nothing is decoded, and malformed text is accepted, since settings may hold patterns.

/// The host and port of a URL.
pub fn host_of(url: &str) -> &str {
    let rest = url.split_once(':').map_or(url, |(_, rest)| rest.trim_start_matches('/'));
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    split_authority(authority).1
}

/// Splits `user:password@host:port` into the user information, which may be empty, and the host with its port.
pub fn split_authority(authority: &str) -> (&str, &str) {
    authority.rsplit_once('@').unwrap_or(("", authority))
}

/// Whether the URL has a scheme and, if that is HTTP, a valid host and port.
pub fn is_absolute(url: &str) -> bool {
    let Some((scheme, _)) = url.trim().split_once(':') else { return false };
    let is_scheme = scheme.starts_with(|first: char| first.is_ascii_alphabetic())
        && scheme.chars().all(|character| character.is_ascii_alphanumeric() || "+-.".contains(character));
    if !scheme.to_ascii_lowercase().starts_with("http") {
        return is_scheme;
    }
    let host = host_of(url.trim());
    let port = host.rsplit(']').next().and_then(|rest| rest.split_once(':')).map_or("", |(_, port)| port);
    is_scheme && !host.is_empty() && !host.contains(' ') && (port.is_empty() || port.parse::<u16>().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_host_leaves_out_the_user_and_the_path() {
        assert_eq!(host_of("https://dev:p@ss@example.com:8080/a@b?c"), "example.com:8080");
        assert_eq!(host_of("http://[::1]:80#top"), "[::1]:80");
    }
}
