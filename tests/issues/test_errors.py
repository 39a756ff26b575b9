import pytest

from issuesmith.issues.errors import is_expected_output
from issuesmith.issues.parser import parse_issue_body

# ► marks the start of the expected error.
OUTPUTS = {
    "python": """\
Traceback (most recent call last):
  File "a.py", line 3, in load
    raise KeyError("inner: x")
KeyError: 'inner'

During handling of the above exception, another exception occurred:

Traceback (most recent call last):
  File "a.py", line 5, in <module>
    load()
►app.NoSuchSheet: no sheet named Totals""",
    "python in a container": """\
web-1  | ERROR:    Exception in ASGI application
web-1  |   File "a.py", line 5, in get
web-1  |     send()
web-1  | ►httpx.ReadTimeout""",
    "javascript": """\
/app/a.js:3
    throw new TypeError("x");
►TypeError: Cannot read properties of undefined (reading 'id')
    at run (/app/a.js:3:9)
npm ERR! A complete log of this run can be found in: /tmp/x.log""",
    "node": "►Error: ENOENT: no such file or directory, open 'a.json'\n    at open (node:fs:1:2)",
    "java": """\
Exception in thread "main" java.lang.RuntimeException: could not start
\tat a.B.run(B.java:1)
Caused by: ►java.net.BindException: Address already in use
\tat a.C.bind(C.java:2)
\t... 3 more""",
    "go": """\
►panic: runtime error: index out of range [3] with length 3

goroutine 1 [running]:
main.main()
\t/app/main.go:8 +0x1d
exit status 2""",
    "rust": """\
►error[E0308]: mismatched types
 --> src/main.rs:2:5
error[E0425]: cannot find value x
error: aborting due to 2 previous errors""",
    "dotnet": """\
Unhandled exception. System.AggregateException: One failed ---> ►System.IO.IOException: Disk full
   at App.Save() in C:\\a.cs:line 3""",
    "gcc": """\
a.c:1:2: warning: unused variable
a.c:3:5: ►error: unknown type name 'sheet'
a.c:9:5: error: expected ';'
make: *** [all] Error 1""",
    "csc": "A.cs(3,5): ►error CS0103: The name 'x' does not exist\nBuild FAILED.",
    "tsc": "src/a.ts:3:5 - ►error TS2322: Type 'string' is not assignable to type 'number'.",
    "linker": "a.o: ►undefined reference to 'save'\ncollect2: error: ld returned 1 exit status",
    "relocation": """\
/usr/bin/ld.gold: out/grid.o: ►requires dynamic R_X86_64_32 reloc which may overflow at runtime
g++: error: linker command failed with exit code 1""",
    "loader": "./grid: ►error while loading shared libraries: libz.so.9: cannot open shared object",
    "ruby": """\
lib/grid.rb:7:in `fetch': ►key not found: :rows (KeyError)
\tfrom bin/grid:3:in `<main>'""",
    "rails": "►ActiveRecord::RecordNotFound: Couldn't find Sheet with 'id'=4",
    "elixir": "** ►(Protocol.UndefinedError) protocol Enumerable not implemented for nil",
    "erlang": "** ►exception error: no match of right hand side value {error,enoent}",
    "powershell": """\
►Import-Csv : Der Pfad ist ungültig.
In Zeile:1 Zeichen:1
+ Import-Csv $path""",
    "powershell 7": "►Import-Csv: The sheet has no header row.",
    "symfony": "In Grid.php line 40:\n  ►The sheet has no header row.",
    "php": "PHP Fatal error:  Uncaught ►Grid\\SheetException: no header in /app/Grid.php:40",
    "cocoa": '►Error Domain=NSCocoaErrorDomain Code=260 "The file could not be opened."',
    "flutter": """\
I/flutter ( 812): The following assertion was thrown during layout:
I/flutter ( 812): ►A RenderFlex overflowed by 12 pixels on the right.""",
    "c++": """\
terminate called after throwing an instance of 'std::out_of_range'
  what():  ►vector::_M_range_check
Aborted (core dumped)""",
    "clojure": "Execution error (ArithmeticException) at grid/mean (grid.clj:4).\n►Divide by zero",
    "haskell": "src/Grid.hs:4:7: error: [GHC-88464]\n    ►Variable not in scope: rows",
    "r": "►Error in read.table(path) : no lines available in input",
    "lua": "lua: grid.lua:4: ►attempt to index a nil value (local 'rows')",
    "perl": "►Can't locate Grid.pm in @INC at export.pl line 3.",
    "cmake": "CMake Error at CMakeLists.txt:9 (find_package):\n  ►Could not find a package Grid",
    "terraform": "╷\n│ ►Error: Unsupported argument\n│\n│   on grid.tf line 2\n╵",
    "actions": """\
2026-01-02T03:04:05.678Z ##[error]►Input required and not supplied: sheet
2026-01-02T03:04:05.679Z ##[error]Process completed with exit code 1.""",
    "npm": """\
npm ERR! code E404
►npm ERR! 404 Not Found - GET https://registry.example/grid
npm ERR! 404 Note that you can also install from a tarball""",
    "yarn": """\
►error grid@2.0.0: The engine "node" is incompatible with this module.
error Command failed with exit code 1.""",
    "localized": "a.c:3:5: ►Fehler: unbekannter Typname »sheet«",
}


@pytest.mark.parametrize("fence", ["```", ""])
@pytest.mark.parametrize("name", OUTPUTS)
def test_primary_error_for_each_format(name, fence):
    output = OUTPUTS[name]
    body = f"It stops with this:\n\n{fence}\n{output.replace('►', '')}\n{fence}"
    assert parse_issue_body(body).primary_error == output.partition("►")[2].partition("\n")[0]


def test_primary_error_includes_message_on_next_line():
    body = (
        "```\nthread 'main' panicked at src/a.rs:2:5:\nindex out of bounds\nnote: run with X\n```"
    )
    assert parse_issue_body(body).primary_error.endswith("src/a.rs:2:5: index out of bounds")


@pytest.mark.parametrize(
    "noise",
    [
        "10:00:01 INFO batch {} done, 0 errors\n",
        "10:00:01 WARN TimeoutError: batch {} is slow\n",
        "10:00:01 ERROR ConnectionError: batch {} was lost\n",
        "batch {} done; ",
    ],
)
def test_primary_error_at_end_of_long_log(noise):
    log = "".join(noise.format(number) for number in range(5000))[:60_000].rpartition("batch")[0]
    body = f"```\n{log}{chr(10) * noise.endswith(chr(10))}ERROR the disk /data is full\n```"
    assert parse_issue_body(body).primary_error == "ERROR the disk /data is full"


def test_primary_error_inside_sentence():
    assert (
        parse_issue_body("Saving gives OSError: disk is full").primary_error
        == "OSError: disk is full"
    )
    assert (
        parse_issue_body("I see `OSError: disk is full` twice").primary_error
        == "OSError: disk is full"
    )


@pytest.mark.parametrize(
    "body",
    [
        "There is an error: the window is too small.",
        '```python\nexcept ValueError:\n    raise KeyError("Error: none")\n```',
        "### Expected\n\n```\nValueError: the name is too long\n```",
        "```\nError: Process completed with exit code 2.\n```",
        "error occurs when the sheet is large",
    ],
)
def test_primary_error_is_none_without_error_output(body):
    assert parse_issue_body(body).primary_error is None


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (
            "* What went wrong:\nExecution failed for task ':link'.\n> Resource grid is missing",
            "Resource grid is missing",
        ),
        (
            "  Grid\\Storage\\LockException\n\n  The sheet is in use\n\n  at src/Lock.php:3",
            "Grid\\Storage\\LockException The sheet is in use",
        ),
        (
            "kernel: grid[9]: segfault at 0 ip 55\nsystemd[1]: code=dumped, status=11/SEGV",
            "segfault at 0 ip 55",
        ),
    ],
)
def test_primary_error_in_multiline_output(output, expected):
    assert parse_issue_body(f"```\n{output}\n```").primary_error == expected


def test_unfenced_error_label_includes_next_line():
    body = "The console shows this:\nError:\nThe sheet Totals is locked"
    assert parse_issue_body(body).primary_error == "Error: The sheet Totals is locked"


@pytest.mark.parametrize("escape", ["\x1b", "^[", "\ufffd", "␛", "\\x1b", "\\u001b", "\\033", ""])
@pytest.mark.parametrize("fence", ["```", ""])
def test_color_codes_are_removed_from_error(escape, fence):
    body = f"{fence}\n{escape}[1;31mKeyError{escape}[0m: no sheet\n{fence}"
    assert parse_issue_body(body).primary_error == "KeyError: no sheet"


@pytest.mark.parametrize(
    ("escape", "terminator"), [("\x1b", "\x07"), ("\x1b", "\x1b\\"), ("^[", "^[\\")]
)
def test_terminal_hyperlink_is_reduced_to_text(escape, terminator):
    link = f"{escape}]8;;https://example.com/r1{terminator}R1{escape}]8;;{terminator}"
    assert parse_issue_body(f"```\nerror: {link} unused\n```").primary_error == "error: R1 unused"


@pytest.mark.parametrize(
    "line",
    [
        "The prompt prints `^[[0m` after each row.",
        "AssertionError: '\\x1b[1mA\\x1b[0m' != 'A'",
        "The query rate(rows[5m]) is empty.",
    ],
)
def test_text_about_color_codes_is_unchanged(line):
    assert parse_issue_body(f"```\n{line}\n```").get_blocks()[0].text == line


@pytest.mark.parametrize(
    ("introduction", "expected"), [("I'm expecting to see:", True), ("Instead I get:", False)]
)
def test_expected_output_is_recognized_by_its_introduction(introduction, expected):
    error = "UserWarning: Insufficient elements"
    report = parse_issue_body(f"It is silent.\n\n{introduction}\n\n```\n{error}\n```")
    assert is_expected_output(error, report.sections) is expected
