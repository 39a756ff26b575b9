"""Detects logs, tracebacks and source code that were pasted without a code fence."""

import re
from collections.abc import Sequence

from issuesmith.text.error_formats import WINDOW_LINE_COUNT, count_error_lines

_OUTPUT = re.compile(
    r"\S+:\d+ - error |[\w./+-]+: (?:fatal )?error: |\S+: undefined reference to "
    r"|Traceback \(most recent|File \"[^\"]+\", line \d|File \S+:\d|Cell In ?\[|-+> ?\d+ |\^+$"
    r"|During handling of the above|The above exception was|\w+ +Traceback \(most"
    r"|at (?:async |new )?[\w$<>/`\[\]+,:@\\-]+(?:\.[\w$<>/`\[\]+,:@\\-]*)+ ?(?:[(<]|\[as |$)"
    r"|at \S+ \(\S+:\d+|at \(wrapper |at <unknown>|\.\.\. \d+ (?:more|common)|--- End of "
    r"|Caused by: |Exception in thread|goroutine \d+ |panic: |thread '[^']*' panicked"
    r"|(?:Uncaught |Unhandled [Ee]xception[.:] )?[\w.$]*[a-zA-Z](?:Error|Exception|Warning)(?::|$)"
    r"|(?:Uncaught |Unhandled (?:managed )?)?(?:[Ee]xception|Error): \S|\w+: \(\d+\) "
    r"|(?:fatal |internal compiler )?(?:error|warning|fatal)(?:\[\w+\]| [A-Z]+\d+)?: "
    r"|npm (?:ERR|WARN)|\S+(?::\d+:|\(\d+(?:,\d+)*\) ?:) |\S+\.\w{1,5}:\d+(?::\d+)?(?: \+0x\w+)?$"
    r"|\[?\d{2,4}[-/]\d\d(?:[-/]\d\d)?[ T_]+\d\d:\d\d|\[?\d\d:\d\d:\d\d|\[ *\d+\.\d+\]"
    r"|[A-Z][a-z]{2} +\d+,? (?:\d{4} )?\d\d?:\d\d:\d\d|[VDIWEF]/[\w.-]+ *[(:]|[IWEF]\d{4} \d\d:"
    r"|\[?(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|SEVERE|CRITICAL)\b(?! [a-z]{1,3} )"
    r"|!(?:ENTRY|MESSAGE|STACK)|\[(?i:error|warn|warning|info|debug|javac|java|junit|exec"
    r"|mono[\w-]*)\]|#\d+ +(?:0x|\S+ \()|\d+:? +(?:\S+ +)?0x[0-9a-f]{6}|0x[0-9a-f]{6}|==\d+=="
    r"|\d* *\|(?: |$)|\[?(?:\(\w+\) )?[\w.-]+@[\w.-]+[: ][^$#%]{0,80}[$#%](?: |$)"
    r"|\[redacted\][: ]\S*[$#] |[❯➜] |std(?:err|out): |E {3,}\S|[\w.-]+ +\| |[-dl][-rwx]{9}[@+.]? "
    r"|[\w.]+\([\w.]+:\d+\)$|(?:\$|>>>|PS [A-Z]:\S*>|\(gdb\)|\(lldb\)|In \[\d+\]:) |[A-Z]:\\[^>]*>"
    r"|make(?:\[\d+\])?: |\[[✓√✗☠!]\] [A-Z]|✗ |[│╷╵╭╰═]|from \S+:\d+:in |At \S+:\d+ char:\d"
    r"|\+ +(?:CategoryInfo|FullyQualifiedErrorId|~+$)|Require stack:|npm error"
)
_SOURCE = re.compile(
    r"with \S+\(.*\) as \w+:$|import [\w.{*]+(?: as \w+|,.*| .*from .*)?;?$|from [\w.]+ import "
    r"|#(?:include|define|import) |(?:async )?(?:def|fn|func|function) \w+ ?[(<]"
    r"|class \w+(?:\(.*\))?:$|@[A-Z]\w+(?:\(.*\))?$|(?:public|private|protected|static) .*[({;]"
    r"|(?:const|let|var) (?:mut )?\w+ ?[=:]|[\w.\[\]\"']+ ?[+:]?= ?(?:await |new )?\S+(?:$|.*[),]$)"
    r"|(?:await |return )?[\w.:]+\(.*[(),]$|[\"'][\w .-]+[\"'] ?: ?\S|[{}\[\]();,]+$|/[/*]|\*/"
    r"|<[?!]\w|</?(?!(?:[abi]|em|strong|code|kbd)[ >])[\w:.-]+(?: [\w:-]+=.*|/?>.*)$"
    r"|(?:sudo|pip3?|npm|npx|yarn|cargo|docker|git|curl"
    r"|apt(?:-get)?|brew|python3?) [^,]* --?\w[^,]*$|export [A-Z_]+="
    r"|(?:class|struct|interface|enum|impl|namespace) \w.*\{$|[\w.\[\]<>]+ \w+ = .*;$"
    r"|(?:if|for|while|switch|foreach) ?\(.*\) ?\{?$|[^/]*; +//"
    r"|(?:if|for|while|with|elif|except) .*[=(\[.].*[)\]]:$|(?:try|else|finally):$"
)
_STATEMENT_END = re.compile(r"(?:[{}]|\);?|[\]\"'\w];)$")
_FUNCTION_WORD = re.compile(
    r"(?i)(?<!\S)(?:the|an?|i|i'm|we|it|is|are|was|to|of|that|this|when|but|and|with|my|you|be|have"
    r"|has|not|on|in|for|should|can|there|so|get|here|which|any|thanks)(?=[\s,.:!?]|$)"
)
_KEY_AND_VALUE = re.compile(r"""[{,] ?["']\w{1,30}["']: """)
_MAX_EXAMINED_LENGTH = 400


def detect_pasted_lines(lines: Sequence[str], *, indented: bool = False) -> list[bool]:
    """Return whether each line is code or output. An ambiguous line inherits the previous class."""
    predictions = [_classify_line(line) for line in lines]
    for index in range(len(lines)):
        line_count = count_error_lines(lines[index : index + WINDOW_LINE_COUNT])
        predictions[index : index + line_count] = [True] * line_count
    is_pasted = indented or predictions.count(True) > max(
        len(lines) / 2 - 1, predictions.count(False)
    )
    is_pasted = is_pasted and not (lines[0].endswith(":") and not indented)
    result: list[bool] = []
    follows_frame = False
    for line, prediction in zip(lines, predictions, strict=True):
        is_continuation = follows_frame or (
            bool(result) and is_pasted and line.startswith(("  ", "\t"))
        )
        is_pasted = True if is_continuation else is_pasted if prediction is None else prediction
        follows_frame = line.lstrip().startswith('File "')
        result.append(is_pasted)
    return result


def is_prose(lines: Sequence[str]) -> bool:
    """Return whether no line is code or output, and at least half are natural language."""
    predictions = [_classify_line(line) for line in lines]
    return True not in predictions and predictions.count(False) >= len(lines) / 2


def _classify_line(line: str) -> bool | None:
    full_line = line.strip()
    line = full_line[:_MAX_EXAMINED_LENGTH]
    is_dump = len(full_line) > _MAX_EXAMINED_LENGTH and len(_KEY_AND_VALUE.findall(full_line)) >= 8
    if is_dump or _OUTPUT.match(line):
        return True
    if line.startswith("`") or re.search(r"[\u3040-\u9fff]{4}", line):
        return False
    words = line.split()
    function_word_count = len(
        _FUNCTION_WORD.findall(re.sub(r"""(?<=[(=]) ?f?("[^"]*"|'[^']*')""", "", line))
    )
    if (
        function_word_count >= 3
        and function_word_count >= len(words) / 6
        and not re.search(r'^/[/*]|^"|; +//', line)
    ):
        return False
    if _SOURCE.match(line):
        return True
    outside_code = re.sub(r"`[^`]*`|https?://\S+|\[[^\[\]]*\]\(", "", line)
    symbol_count = len(re.findall(r"[{}=;<\[|]|\w\((?!\))", outside_code))
    plain_word_count = sum(word.rstrip(".,:!?").isalpha() for word in words)
    is_dense = symbol_count >= max(4, len(words) / 2) and plain_word_count < 0.6 * len(words)
    if is_dense or (symbol_count and _ends_statement(outside_code, function_word_count)):
        return True
    return False if function_word_count and plain_word_count >= max(2, 0.7 * len(words)) else None


def _ends_statement(line: str, function_word_count: int) -> bool:
    return function_word_count < 2 and line[-1:] != ")" and bool(_STATEMENT_END.search(line[-2:]))
