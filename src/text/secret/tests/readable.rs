//! Text that is about secrets, and holds none.

use crate::text::secret::mask;

fn assert_readable(lines: &str) {
    let changed: Vec<_> =
        lines.lines().filter(|line| mask(line) != *line).map(|line| mask(line).into_owned()).collect();
    assert!(changed.is_empty(), "{}", changed.join("\n"));
}

#[test]
fn prose_stays_readable() {
    assert_readable(
        r#"the token expired yesterday
reset the password for the admin
The password is required. The password is incorrect. My password is too short
the password is stored in the vault, and the API key is missing
the password was compromised
the password is case-sensitive
the password is hashed with argon2 and the token is signed with HS256
switch the password hashing to argon2id
the token is base64-encoded; the secret is AES-256 encrypted
Fix password reset: email is never sent
Password: must be at least 8 characters
Password: minimum 12 characters
Forgot password: click the link below
Error: invalid token: signature verification failed
token: expired
Unexpected token '}' at line 12
Unexpected token "export" in src/auth2/token.ts:42:7
add a token bucket to the rate limiter
the token count is 128000 and the token limit is 200000
the token expires 2026-12-01T10:00:00Z, the secret was rotated 2026-11-30
move the token to src/auth/session_v2.rs
rename the token to refreshToken
update the password docs to v2.1.3
the primary key is user_id, the cache key is sha256
the first pass is quicker; 12 tests pass
the secret is that there is no secret
pass the --password flag or the --token option
Authorization: required for all routes
Use Bearer authentication with a bearer token.
usage: login <user> <password> [--token <token>]
replace <token> with your own
see https://docs.example/token/refresh for the token format
Enter password:
the "password" field and the 'token' column
the user is identified by email
-----BEGIN PUBLIC KEY----- and -----BEGIN CERTIFICATE----- are not secret
where is the API key stored?
add tests for password validation (see PR #1234)"#,
    );
}

#[test]
fn code_and_settings_stay_readable() {
    assert_readable(
        r#"max_tokens: 4096
"input_tokens": 1234567, token_count = 1500000, MAX_THINKING_TOKENS=31999
password = os.environ["DB_PASSWORD"]
password = os.environ[...]
password = os.environ.get('DB_PASSWORD', '')
password=os.getenv("DB_PASSWORD")
token = process.env.GITHUB_TOKEN;
const apiKey = await getApiKey(user);
secret = base64.b64decode(raw)
password = getpass()
password = bcrypt.hashpw(plain, salt)
self.password = password
password = new_password
user.password = hashed;
token = tokens[0]
token = Token::Comma
let token: Token = next();
fn login(password: &str, token: Option<String>) -> Vec<Token> {
def login(user: str, password: str = None):
password: SecretStr
def load(self, password=None):
pub const WRONG_PASSWORD: WIN32_ERROR = WIN32_ERROR(1323u32);
fn verify(password: impl AsRef<str>)
if (nToken==limit) nToken = FTS5_MAX_TOKEN_SIZE;
password: string;
password: z.string().min(8),
{ password: hashedPassword, token: jwt }
password: ${{ secrets.DB_PASSWORD }}
password: "{{ vault_password }}"
password: ${DB_PASSWORD}
password: <your-password>
password = var.db_password
$password = $_POST['password'];
$token = $this->token;
API_TOKEN=$(cat ~/token) PASSWORD=%PASSWORD% SECRET=`cat key`
API_KEY = settings.API_KEY
TOKEN_URL=https://auth.example/oauth2/token PASSWORD_FILE=/run/secrets/db PASSWORD_MIN_LENGTH=12
token_type: bearer
secretName: shop-tls
PWD=/home/dev/shop
password VARCHAR(255) NOT NULL,
SELECT password FROM users WHERE token = ? AND secret = $1
UPDATE users SET password = :password
<password>${env.PASSWORD}</password>
<input type="password" name="password" placeholder="Password">
request.form.get("password", "")
["username", "password", "email"]
if token == "EOF" || password.is_empty() {
print("token: " + token)
log.info("password=%s", password)
"password": "Password is required"
id-token: write
persist-credentials: false
credentials: include
kubectl get secret shop-tls -o yaml; gh auth token | docker login --password-stdin
key: value"#,
    );
}
