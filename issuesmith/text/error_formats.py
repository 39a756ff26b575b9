"""Recognizes the error messages of programming languages, build tools and system logs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

MAX_LINE_LENGTH = 600
# An error may span this many non-empty lines.
WINDOW_LINE_COUNT = 4

_NAME = r"(?<![\w.$:\\])(?:[\w$]++(?:\.|::|\\))*+_?[A-Z][\w$]*"
EXCEPTION_NAME = rf"{_NAME}(?:Error|Exception|Fault|Interrupt|Failure)"
_ERROR_WORDS = (
    r"错误|錯誤|エラー|오류|ошибка|помилка|fehler|erreur|erro|errore|błąd|fout|hata|chyba"
)


@dataclass(frozen=True)
class ErrorFormat:
    """The error extends from the start of the match, or of its group `message`, to the line's end.

    `prefers_first` is for compilers, whose first error causes the others. In a log or a chain of
    exceptions, the last error is the cause.
    """

    rank: float
    pattern: str
    prefers_first: bool = False


@dataclass(frozen=True)
class ErrorMatch:
    """`prefix` is the part of the line before the match."""

    format: ErrorFormat
    prefix: str
    text: str
    line_count: int


# Each is matched at the start of a window of lines, before any single-line format.
_MULTILINE_FORMATS = (
    # Flutter; Laravel, Composer and Symfony; Clojure; Visual Studio; libstdc++.
    ErrorFormat(
        5,
        r"The following .{1,80} was thrown(?:.*\n)??.*:\n"
        r"(?!.*\):\n)(?P<message>\S)",
        True,
    ),
    ErrorFormat(5, rf"\[?{EXCEPTION_NAME}\]?\n(?!at |#\d|HResult|File \")(?=.* .* )\w"),
    ErrorFormat(5, r"In \S+\.php line \d+:\n(?P<message>\S)"),
    ErrorFormat(5, r"(?:Execution|Syntax) error .{0,200}\)\.\n(?P<message>\S)"),
    ErrorFormat(5, rf"{EXCEPTION_NAME}\nHResult=\w+\nMessage=(?P<message>\S)"),
    ErrorFormat(5, r"terminate called after .*\nwhat\(\): +(?P<message>\S)"),
    # Windows PowerShell, in any locale; PowerShell 7.
    ErrorFormat(5, r"^(?P<message>\S{1,99} : \S).*\n(?:.*\n)??.{1,300}:\d+ \S{1,12}: ?\d+\n", True),
    ErrorFormat(5, r"\| +~+\n\| (?P<message>\S)", True),
    # CMake; GHC, and any tool that prints the message below its label.
    ErrorFormat(4, r"CMake Error (?:at|in) .{1,300}:\n(?P<message>\S)", True),
    ErrorFormat(4, r"^\S+:\d+:[\d-]+: error:(?: \[[\w -]+\])*\n(?:• )?(?P<message>\S)", True),
    ErrorFormat(4, r"(?:Error|ERROR|error)(?: in .{1,200})? ?:\n(?!Traceback|at )\S"),
    # Gradle: the first line after its banner is often a summary of the `>` lines below it.
    ErrorFormat(3.5, r"(?:\* )?What went wrong:\n(?:[^*].*\n){0,2}> (?P<message>\S)", True),
    ErrorFormat(3.5, r"\* What went wrong:\n(?P<message>\S)", True),
)
# The first matching format applies.
_FORMATS = (
    ErrorFormat(6, r"(?:error: )?internal compiler error: (?!unexpected (?:panic"
                   r"|failure))\S", True),
    # Panics, sanitizers and assertions.
    ErrorFormat(5, r"(?:thread|task) '[^']*'(?: \(\d+\))? (?:panicked|failed) at|^panic: \S", True),
    ErrorFormat(5, r"(?:thread|task) '[^']*' has overflowed|(?<!\w)\w+Sanitizer: [a-zA-Z]", True),
    ErrorFormat(5, r"^fatal error: \S|Fatal Python error: |Assertion .{3,200} failed", True),
    ErrorFormat(5, r"\* Assertion(?: at|:) |Assertion failed[:!] ?\S|\bCheck failed: ", True),
    # Exceptions of Ruby, Rails, Elixir, Erlang, Cocoa and PDO, then the common `Name: message`.
    ErrorFormat(5, r":\d+:(?:in .{1,200}?':)? "
                   r"(?P<message>\S.{0,500} \([A-Z]\w{0,40}?[a-z:][\w:]{1,80}+\))$"),
    ErrorFormat(5, rf"^{EXCEPTION_NAME} \(.+\):$|^[A-Z]\w+(?:::[A-Z]\w+)+(?:: \S| \(.+\):$)"),
    ErrorFormat(5, r"\*\* (?P<message>\((?:[A-Z][\w.]+|exit|throw)\) \S|exception \w+: \S)"),
    ErrorFormat(5, r"(?:\*\*\* )?Terminating app due to uncaught exception (?P<message>')"),
    ErrorFormat(5, r"Error Domain=[\w.]+ Code=|^dyld(?:\[\d+\])?: \S"),
    ErrorFormat(5, rf"{EXCEPTION_NAME}(?: \[\w+\]| \(\w+\))? ?: +\S|(?<![\w.])Exception: \S"),
    ErrorFormat(5, rf"SQLSTATE\[\w+\]|^{EXCEPTION_NAME}\([\"']\w"),
    ErrorFormat(5, r"^(?:\w+\.)+(?:exceptions?|errors?)\.[A-Z]\w+: \S"
                   r"|\b(?:FATAL|CRITICAL)\b\W+\w+ \S"),
    ErrorFormat(5, rf"(?:^|(?<=Caused by: )|(?<=\" )){EXCEPTION_NAME}:?$"),
    # Linkers and loaders.
    ErrorFormat(4, r"undefined reference to |Undefined symbols? for"
                   r"|unresolved external symbol", True),
    ErrorFormat(4, r"error while loading shared libraries: |symbol lookup error: ", True),
    ErrorFormat(4, r"(?<![\w.])(?:ld|ld64|lld)(?:\.\w+)?: (?!warning|.{0,300}: in function )"
                   r"(?:\S+\.[oa]\)?:\S* )?(?P<message>\S)", True),
    # Compilers.
    ErrorFormat(4, r"(?:fatal )?error(?:\[\w+\]| [A-Z]{1,6}\d{3,5}) ?: +\S", True),
    ErrorFormat(4, r"(?:(?<=[\d)]: )|(?<=\d )|^)(?:fatal )?error ?: +\S", True),
    ErrorFormat(4, r"^\S+\.go:\d+:\d+: \S|(?<![\w-])E\d{2,4}: \S"
                   r"|^e: \S+\.kts?\S*(?: \(.+?\):)? \S", True),
    ErrorFormat(4, r"^\[ERROR\] \S+:\[\d+,\d+\] (?P<message>\S)|^CMake Error: \S", True),
    # JavaScript, Terraform, PHP, R, Perl, SQL and PowerShell cmdlets.
    ErrorFormat(4, r"(?:^|(?<=Uncaught )|(?<=[\]:)] ))Error(?: \[\w+\])?: \S|^Error:[A-Z(]"),
    ErrorFormat(4, r"(?:PHP )?(?:Fatal|Parse) error: +\S|^Error in \S{1,99}\(.{0,200}\) ?: +\S"),
    ErrorFormat(4, r"^\w.{5,500} at \S+\.(?:p[lm]|t|cgi) line \d+[.,]", True),
    ErrorFormat(4, r"\bORA-\d{5}: \S|^ERROR \d+ \(\w+\)", True),
    ErrorFormat(4, r"^(?:Get|New|Add|Remove|Import|Export|Invoke|Install|Start|Stop|Copy|Move|Test"
                   r"|Connect|Convert\w*|Set(?!-Cookie))-[A-Z]\w+ ?: \S+ \S+ \S", True),
    # Package managers, which follow the cause with advice.
    ErrorFormat(3.5, r"npm (?:ERR!|error) (?!code |errno |syscall |path |git "
                     r"|\d+$)\S+ \S+ \S", True),
    ErrorFormat(3.5, r"^error (?:[A-Z]|\S{1,200}?[@:]\S{0,200}+ )\S*+ ?\S|\bERR_PNPM_\w+"
                     r"|\bYN00(?:01|16|28|35|82): ", True),
    ErrorFormat(3.5, r"^E: \S+ \S|^\[!\] \S+ \S|^make(?:\[\d+\])?: \*\*\* No \w", True),
    # Log levels, Lua, CI annotations and API responses.
    ErrorFormat(3, r"(?:##\[error\]|^::error(?: [^:]{1,200})?::)(?P<message>\S)", True),
    ErrorFormat(3, r"\[?\b(?:ERROR|SEVERE)\b\W+\w.{8}|\[(?:error|emerg|crit|ERRO?)\]:? \S"
                   r"|^fatal: \S"),
    ErrorFormat(3, r"(?<=level=)(?:error|fatal) .|\berror: \w+ \S|^Error (?:\w+ ){1,6}\w+: \S"),
    ErrorFormat(3, rf"(?i)(?:^|(?<=[\]:] ))(?:{_ERROR_WORDS})(?: [A-Z]+\d+)? ?[:：] ?\S"),
    ErrorFormat(3, r"\.lua\"?\]?:\d+: (?!in )(?P<message>\w+ \S)", True),
    ErrorFormat(3, r"(?:Access to \w+ at .{1,400} has been )blocked by CORS|\bError code: \d+ - "),
    ErrorFormat(2.2, r"\"(?:error|err|error_?[mM]essage)\": ?(?:\{.{0,99}?\"message\": ?)?\"\w"),
    # Signals and the kernel.
    ErrorFormat(3, r"Segmentation fault|Illegal instruction|Bus error|Abort trap|\bEXC_[A-Z_]{5,}"
                   r"|(?:\S{1,40} ){0,2}(?:crashed by|(?:killed|terminated) by) signal"
                   r"|(?:Got a |(?:[Rr]eceived|[Cc]aught|Fatal) signal:? (?:\d+ )?\(?|signal: )"
                   r"SIG(?!TERM|INT|HUP|CHLD|USR|WINCH)[A-Z]+"
                   r"|segfault at |Out of memory: Kill|\bOOMKilled|Aborted \(core dumped", True),
    ErrorFormat(1.5, r"code=(?:killed|dumped), status=\d+/[A-Z]+|Process \d+ .{1,99} dumped core"),
    # The messages of shells and of `strerror`.
    ErrorFormat(2, r"^.{0,120}(?:command not found|No such file or directory|[Pp]ermission denied"
                   r"|is not recognized as (?:an internal|the name|a name)|: [Ss]yntax error"
                   r"|[Cc]onnection refused"
                   r"|[Aa]ddress already in use|[Nn]o space left on device)"),
    ErrorFormat(1, r"^(?:Failed|Unable|Cannot|Could (?:not|NOT)|Couldn't|Can't) \w+ \S"),
)  # fmt: skip
_MULTILINE_PATTERNS = tuple((entry, re.compile(entry.pattern)) for entry in _MULTILINE_FORMATS)
_PATTERNS = tuple((entry, re.compile(entry.pattern)) for entry in _FORMATS)
# Every single-line format contains one of these, so that most lines of a log cost one search.
_KEYWORD = re.compile(
    rf"(?i)err|exception|fa[iu]l|fatal|panic|overflowed|sanitizer|assert|interrupt|crit|emerg"
    rf"|severe"
    r"|undefined|unresolved|\bE\d\d|^e: |sig|illegal|not |no |denied|refused|already|unable|n't"
    r"|\.(?:go|rb|lua)\b|:in |::|\*\* |\[!\]|ld[\w.]{0,6}(?:\[\d+\])?: |SQLSTATE|ORA-|YN00| line \d"
    r"|CORS"
    rf"|^\w+-\w+ ?: |abort|EXC_|kill|dumped|{_ERROR_WORDS}"
)
# Container names, ranks, logcat tags, timestamps, pytest's marker and box drawing.
_LOG_PREFIX = re.compile(
    r"^(?:[a-z][\w.-]{0,60} +\| |std(?:err|out): |\[rank\d+\]: "
    r"|(?:[VDIWEF]/)?flutter(?: \( ?\d+\))?: "
    r"|#\d+ \d+\.\d+ |remote: |E {3,}(?=\S))?(?:\[?\d{4}-\d\d-\d\d[ T][\d:.,]+Z?\]? )?"
    r"[\s\u2500-\u259f➤✖✘×❌⨯]*+"
)
# Text before an error that a program prints: paths, tags and timestamps, but no sentence.
_MACHINE_PREFIX = re.compile(r"(?:[^\s`]*[^\sa-zA-Z`,.] ++|[A-Z][a-z]{2} +(?=\d))*+[^\s`\"'“(]*+")


def normalize_log_line(line: str) -> str:
    """Remove the log prefix of `line`. Of a very long line, keep the part around its error."""
    line = _LOG_PREFIX.sub("", line).rstrip(" \t│┃║")
    head = line[:MAX_LINE_LENGTH]
    if head == line or re.search(r"(?i)(?:error|exception) ?:", head):
        return head
    error_index = max(map(line.rfind, ("Error:", "Exception:", "error:", "FATAL", "ERROR")))
    start = line.rfind(" ", 0, max(error_index, 0)) + 1
    return line[start : start + MAX_LINE_LENGTH]


def match_error(lines: Sequence[str]) -> ErrorMatch | None:
    """Return the error that starts in the first of `lines`, which are normalized and not empty."""
    window = "\n".join(lines[:WINDOW_LINE_COUNT]) + "\n"
    for error_format, pattern in _MULTILINE_PATTERNS:
        if match := pattern.match(window):
            return _build_match(error_format, match)
    if _KEYWORD.search(lines[0]):
        for error_format, pattern in _PATTERNS:
            if match := pattern.search(lines[0]):
                return _build_match(error_format, match)
    return None


def count_error_lines(lines: Sequence[str]) -> int:
    """Return how many lines an error at the start of `lines` spans, or 0 if it may be prose."""
    normalized_lines = [normalize_log_line(line) for line in lines[:WINDOW_LINE_COUNT]]
    error = match_error(normalized_lines)
    is_output = error and error.format.rank >= 3 and _MACHINE_PREFIX.fullmatch(error.prefix)
    return error.line_count if error and is_output else 0


def _build_match(error_format: ErrorFormat, match: re.Match[str]) -> ErrorMatch:
    source = match.string + "\n"
    start, end = match.span("message") if match.groupdict().get("message") else match.span()
    text = source[start : source.index("\n", end)].replace("\n", " ")
    line_count = source.count("\n", 0, match.end() - 1) + 1
    return ErrorMatch(error_format, source[: match.start()], text, line_count)
