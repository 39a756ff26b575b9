import pytest

from issuesmith.text.redaction import redact_secrets

SECRET = "Vexq4Lunar8"
# One form per line. `§` stands for the secret.
SECRET_FORMS = r"""
PASSWORD_STAGING=§
export SMTPPASS=§
PGPASSWORD=§ psql
MYSQL_PWD=§
adminPassword2: §
spring.datasource.password=§
-Djavax.net.ssl.keyStorePassword=§
password := "§"
password: str = "§"
'password' => '§',
$env:DB_PASS = "§"
config["password"] = "§"
{\"password\":\"§\"}
{"client_secret": "§"}
{"name": "password", "value": "§"}
password="a\"b §"
password='unterminated §
password=[§
password=$§!x
password=a;§
password=a&§
Server=db;Uid=sa;Pwd=two §;Encrypt=no
passphrase: purple monkey §
wifi psk=§
ENV DB_PASSWORD §
requirepass §
<Password>§</Password>
<db:password>two §</db:password>
<password><![CDATA[§]]></password>
<add key="ApiKey" value="§"/>
| password | § |
**Password**: §
Password (staging): §
Password for admin: §
password - §
pw: §
user: bob, pass: §
the password is "§"
I set the password to §
with password §
app --db-password §
app --token=§
app --api-key §
app -password §
['app', '--secret', '§']
["mysql", "-u", "root", "-p§"]
["mongosh", "-p", "§"]
mongodump -u a -p §
mysqldump -p'§' shop
redis-cli -h cache -a §
ldapsearch -x -w §
sshpass -p§ ssh host
7z x -p§ a.7z
unzip -P § a.zip
bcp shop out a -U sa -P §
anytool -u bob -p §
curl --user bob:§ host
curl -u 'bob:§' host
smbclient -U bob%§
openssl rsa -passin pass:§
keytool -storepass §
sqlplus scott/§@orcl
jdbc:oracle:thin:scott/§@db:1521
redis://:§@cache
amqp://bob:a#b?§@queue
https:\/\/bob:§@host\/a
smtp://bob@example.org:§@mail
https://§0123456@host/a.git
bob:§@unix(/run/db.sock)/shop
bob:§@db:5432/shop
https://host/a?user=b&pwd=§&c=d
https://host/a?password%3D§
Authorization: Token §
Proxy-Authorization: §§
{'Authorization': 'Bearer §'}
X-Api-Key: §
X-Auth-Token: §
Cookie: a=b; c=d; e=§
Set-Cookie: id=§; Path=/
curl -b 'a=b; c=§' host
ALTER ROLE bob WITH PASSWORD '§';
create user bob identified with sha256_password by '§'
CREATE USER bob IDENTIFIED BY §
SET PASSWORD FOR 'bob'@'%' = '§'
user.set_password('§')
props.put("password", "§")
get(url, auth=("bob", "§"))
HTTPBasicAuth('bob', '§')
ConvertTo-SecureString "§"
machine host login bob password §
Kennwort = §
Mein Passwort ist §
mot de passe : §
Contraseña: §
senha: §
Пароль: §
hasło: §
密码是§，然后登录
密码§
数据库密码＝§
パスワードは「§」です
비밀번호: §
密钥：§
请联系§@example.org谢谢
メールは§@example.co.jpです
§@bücher.example
?email=§%40example.org
""".strip().splitlines()
MULTILINE_FORMS = [
    "- name: DB_PASSWORD\n  value: §",
    "password: |\n  §\nport: 1",
    "### Password\r\n\r\n§\r\n",
]
ORDINARY_LINES = r"""
Invalid password: must contain a digit
error reading password: operation not permitted
Password: too short
ValidationError: password: field required
Access denied for user 'bob' (using password: YES)
password authentication failed for user "bob"
PASSWORD_MIN_LENGTH=12 PASSWORD_FILE=/run/secrets/db
password: ${{ secrets.DB }}
password=$DB_PASSWORD password=<your password> password=****
getpass("Password: ") returns "nothing"
fields = ["username", "password", "email"]
docker login --password-stdin registry
the --password flag is ignored
mysql -u root -p shop
docker run -u bob -p 8080:80 image
mkdir -p build2 && ssh -p 2222 host
http://localhost:4873/@scope/name
getty@tty1.service and aes256-gcm@openssh.com
name@1.2.3-beta.one and 1password 8.10.2
jsonwebtoken: 9.0.2, next-auth: 5.0.0-beta.4, passport: 0.7.0
tokenizer=llama3-8b-instruct, author: user12345
Authorization: header is missing
密码：错误
PWD=/home/bob/app
MAX_TOKENS=16384 password: ${DB_PASSWORD}
Can't locate revision identified by '7c1d22ab90ef'
at checkPassword (main-3f2a.js:1:20)
""".strip().splitlines()


@pytest.mark.parametrize("form", SECRET_FORMS + MULTILINE_FORMS)
def test_secret_form_is_redacted_idempotently(form):
    redacted = redact_secrets("Error 7: " + form.replace("§", SECRET))
    assert redacted.startswith("Error 7: ")
    assert "Vexq" not in redacted
    assert "Lunar" not in redacted
    assert redact_secrets(redacted) == redacted


@pytest.mark.parametrize("line", ORDINARY_LINES)
def test_ordinary_line_is_unchanged(line):
    assert redact_secrets(line) == line


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Run `a password: red fox hat` twice", "Run `a password: [redacted]` twice"),
        ("password: red fox hat\nnext", "password: [redacted]\nnext"),
        ("/a?password=fox&page=2 gave 500", "/a?password=[redacted]&page=2 gave 500"),
        ("账号ida@example.org登录", "账号[redacted]登录"),
    ],
)
def test_surrounding_text_is_preserved(text, expected):
    assert redact_secrets(text) == expected
