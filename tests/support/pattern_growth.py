"""Finds regular expressions whose matching time grows faster than their input.

Inputs come from a pattern's own parse tree: a prefix that reaches a repeat, then either the
repeat's body or the prefix itself many times, then a character that makes the match fail.
"""

import ast
import importlib
import re
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from re import _constants as opcodes
from re import _parser as parser

ALPHABET = "a \n1A.-_/:\t*#`'\"<>[](){},=|@!?\\é字"
CATEGORIES = {
    opcodes.CATEGORY_DIGIT: r"\d",
    opcodes.CATEGORY_NOT_DIGIT: r"\D",
    opcodes.CATEGORY_SPACE: r"\s",
    opcodes.CATEGORY_NOT_SPACE: r"\S",
    opcodes.CATEGORY_WORD: r"\w",
    opcodes.CATEGORY_NOT_WORD: r"\W",
}
REPEATS = (opcodes.MAX_REPEAT, opcodes.MIN_REPEAT, opcodes.POSSESSIVE_REPEAT)
ANCHORED_METHODS = {"match", "fullmatch"}
METHODS = ANCHORED_METHODS | {"search", "sub", "subn", "split", "findall", "finditer"}
MAX_VARIANTS = 6
SMALL_SIZE, LARGE_SIZE = 600, 4800
# 8 times the input takes 8 times as long if matching is linear, and 64 times if quadratic.
SUSPICIOUS_TIME_RATIO, MAX_TIME_RATIO, CUBIC_TIME_RATIO = 10, 28, 200
MIN_SMALL_SECONDS = 0.00015


def matches_set_item(item, character):
    opcode, argument = item
    if opcode is opcodes.LITERAL:
        return ord(character) == argument
    if opcode is opcodes.RANGE:
        return argument[0] <= ord(character) <= argument[1]
    return opcode is opcodes.CATEGORY and bool(re.match(CATEGORIES[argument], character))


@cache
def sample_character_set(items):
    negated = items[0][0] is opcodes.NEGATE
    characters = [c for c in ALPHABET if any(matches_set_item(i, c) for i in items) != negated]
    literals = [chr(code) for opcode, code in items if opcode is opcodes.LITERAL and not negated]
    return (characters or literals or [""])[:MAX_VARIANTS]


def sample_node(opcode, argument):
    """Return short strings that one parse-tree node matches, and its (prefix, unit) pairs."""
    if opcode is opcodes.LITERAL:
        return [chr(argument)], []
    if opcode is opcodes.IN:
        return sample_character_set(tuple(argument)), []
    if opcode in (opcodes.ANY, opcodes.NOT_LITERAL):
        return ["a", " ", "1"], []
    if opcode is opcodes.SUBPATTERN:
        return sample_sequence(argument[3])
    if opcode is opcodes.ATOMIC_GROUP:
        return sample_sequence(argument)
    if opcode in (opcodes.ASSERT, opcodes.ASSERT_NOT):
        return [""], sample_sequence(argument[1])[1]
    if opcode is opcodes.BRANCH:
        branches = [sample_sequence(branch) for branch in argument[1]]
        samples = [samples[0] for samples, _ in branches][:MAX_VARIANTS]
        return samples, [pair for _, pairs in branches for pair in pairs]
    if opcode in REPEATS:
        minimum, maximum, body = argument
        samples, pairs = sample_sequence(body)
        if maximum is opcodes.MAXREPEAT:
            pairs = [*pairs, *(("", unit) for unit in samples if unit)]
        return [sample * minimum for sample in samples], pairs
    return [""], []


def sample_sequence(nodes):
    """Return short strings that a sequence of nodes matches, and its (prefix, unit) pairs."""
    variants, pairs, previous_pairs = [""] * MAX_VARIANTS, [], []
    for node in nodes:
        samples, node_pairs = sample_node(*node)
        # A repeat may also match what follows it, as `\S+` matches the `(` in `\S+\(.*x`.
        pairs += [(prefix, unit + samples[0]) for prefix, unit in previous_pairs]
        previous_pairs = [(variants[0] + prefix, unit) for prefix, unit in node_pairs]
        pairs += previous_pairs
        variants = [text + samples[i % len(samples)] for i, text in enumerate(variants)]
    return list(dict.fromkeys(variants)), pairs


def generate_attempts(pattern):
    """Return the (prefix, unit) pairs to try: the input is the prefix and a repeated unit."""
    attempts = []
    for prefix, unit in sample_sequence(parser.parse(pattern.pattern, pattern.flags))[1]:
        attempts += [(prefix, unit), (prefix + "a", unit), ("", prefix + unit)]
        attempts += [("", prefix + unit + separator) for separator in " -"]
    return list(dict.fromkeys(attempts))


def measure_cpu_seconds(function, *arguments):
    start = time.thread_time()
    function(*arguments)
    return time.thread_time() - start


def find_superlinear_input(pattern, method):
    """Return a (prefix, unit) pair on which `method` of `pattern` is superlinear, or None."""
    function = getattr(pattern, method if method in {*ANCHORED_METHODS, "search"} else "findall")

    def measure(prefix, unit, size):
        return measure_cpu_seconds(function, prefix + unit * (size // len(unit)) + "\0§")

    def exceeds_ratio(attempt, size, ratio):
        return all(measure(*attempt, size) > ratio * measure(*attempt, size // 8) for _ in range(3))

    for attempt in generate_attempts(pattern):
        if measure(*attempt, SMALL_SIZE) < MIN_SMALL_SECONDS:
            continue
        # A cubic pattern is reported at the small size, as the large one would take minutes.
        if exceeds_ratio(attempt, SMALL_SIZE, CUBIC_TIME_RATIO) or (
            exceeds_ratio(attempt, SMALL_SIZE, SUSPICIOUS_TIME_RATIO)
            and exceeds_ratio(attempt, LARGE_SIZE, MAX_TIME_RATIO)
        ):
            return attempt
    return None


def find_nested_patterns(value):
    if isinstance(value, re.Pattern):
        yield value
    elif isinstance(value, dict):
        yield from find_nested_patterns(list(value.items()))
    elif isinstance(value, list | tuple | set | frozenset):
        for item in value:
            yield from find_nested_patterns(item)
    elif hasattr(type(value), "__dataclass_fields__"):
        yield from find_nested_patterns([getattr(value, f) for f in value.__dataclass_fields__])


def collect_patterns(package_name):
    """Yield (location, pattern, method) for the constants and `re` calls of a package."""
    root = Path(importlib.import_module(package_name).__file__).parent
    for path in sorted(root.rglob("*.py")):
        source = path.read_text(encoding="utf-8")
        if not re.search(r"^import re$", source, re.MULTILINE):
            continue
        parts = path.relative_to(root.parent).with_suffix("").parts
        module = importlib.import_module(".".join(parts).removesuffix(".__init__"))
        nodes = list(ast.walk(ast.parse(source)))
        accesses = [ast.unparse(node) for node in nodes if isinstance(node, ast.Attribute)]
        for name, value in vars(module).items():
            methods = {method for method in METHODS if f"{name}.{method}" in accesses}
            for pattern in find_nested_patterns(value if name.isupper() else None):
                for method in sorted(methods or {"search"}):
                    yield f"{module.__name__}.{name}", pattern, method
        for node in nodes:
            function = ast.unparse(node.func) if isinstance(node, ast.Call) else ""
            if function in {f"re.{method}" for method in METHODS}:
                # A pattern that is built from local variables is left to the end-to-end tests.
                with suppress(NameError):
                    pattern = re.compile(eval(ast.unparse(node.args[0]), vars(module)))
                    yield f"{module.__name__}:{node.lineno}", pattern, node.func.attr
