"""Describe the interface of the `kairo` that is imported.

At a release, and only then:  python -m tests.interface.describe > tests/interface/released.txt
"""

import ast
import dataclasses
import enum
import inspect
import pkgutil
import re
import tempfile
import textwrap
import typing
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

import kairo
from tests.interface.snapshot import Interface, call, dump, sequence, unordered

PACKAGE = Path(kairo.__file__).parent
PARTS = ("memory", "conflicts", "reflections", "conversations", "personas", "support", "mediator", "transfer")
PROTOCOLS = ("__enter__", "__exit__", "__iter__", "__len__", "__bool__", "__contains__", "__getitem__")
OBVIOUS_BASES = (object, BaseException, enum.Enum, enum.ReprEnum)
HEADER = """\
# What KAIRO has released. Written by describe.py, in the notation of snapshot.py.
# If the test fails, mend the code: this file changes only at a release."""


@contextmanager
def scratch_kairo() -> Iterator["kairo.Kairo"]:
    with tempfile.TemporaryDirectory() as folder:
        settings = kairo.Settings(home=Path(folder, "home"), cache=Path(folder, "cache"))
        with kairo.Kairo.open(settings) as opened:
            yield opened


def sources() -> dict[str, str]:
    """The source of each module."""
    return {
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): (
            path.read_text(encoding="utf-8")
        )
        for path in sorted(PACKAGE.rglob("*.py"))
    }


# Python


def is_ours(thing: object) -> bool:
    return inspect.isclass(thing) and thing.__module__.partition(".")[0] == "kairo"


def is_record(cls: type) -> bool:
    return dataclasses.is_dataclass(cls) or issubclass(cls, tuple)


def path_of(cls: type) -> str:
    return f"{cls.__module__}:{cls.__qualname__}"


def parameters(function: typing.Callable) -> list[str]:
    listed = inspect.signature(function).parameters.values()
    bare = [p.replace(annotation=p.empty, default=p.empty if p.default is p.empty else ...) for p in listed]
    return str(inspect.Signature(bare))[1:-1].replace("Ellipsis", "").split(", ")


def members(cls: type) -> dict[str, object]:
    own = (item for base in reversed(cls.__mro__) if is_ours(base) for item in vars(base).items())
    return {name: value for name, value in own if not name.startswith("_") or name in PROTOCOLS}


def attributes(cls: type) -> set[str]:
    """Fields, properties, constants, and whatever the class assigns to `self`."""
    names = {name for name, value in members(cls).items() if not is_method(value)}
    for base in filter(is_ours, cls.__mro__):
        names |= set(inspect.get_annotations(base))
        for node in ast.walk(ast.parse(textwrap.dedent(inspect.getsource(base)))):
            match node:
                case ast.Attribute(value=ast.Name(id="self"), ctx=ast.Store(), attr=name):
                    names.add(name)
    return {name for name in names if not name.startswith("_")}


def is_method(member: object) -> bool:
    return isinstance(member, classmethod) or (callable(member) and not inspect.isclass(member))


def describe_class(cls: type, *, constructor: bool) -> Iterator[str]:
    if issubclass(cls, Exception | enum.Enum):
        yield unordered("is", (base.__name__ for base in cls.__mro__[1:] if base not in OBVIOUS_BASES))
    if issubclass(cls, enum.Enum):
        yield sequence("members", (f"{name}={member.value}" for name, member in cls.__members__.items()))
    elif constructor and (is_record(cls) or inspect.isfunction(cls.__init__)):
        yield call("new", parameters(cls))
    if names := attributes(cls) - set(getattr(cls, "__members__", ())):
        yield unordered("attributes", names)
    for name, member in members(cls).items():
        if is_method(member):
            yield call(f".{name}", parameters(getattr(cls, name)))


def describe_python(paths: Iterable[str]) -> Interface:
    """Paths are looked up, not rediscovered, so code may move if its old path still imports."""
    found, first_paths = {}, {}
    for path in paths:
        try:
            thing = pkgutil.resolve_name(path)
        except (ModuleNotFoundError, AttributeError):
            continue
        module, _, name = path.partition(":")
        exported = getattr(pkgutil.resolve_name(f"{module}:"), "__all__", ())
        if not name:
            found[path] = [unordered("__all__", exported)]
        elif inspect.isclass(thing) and first_paths.setdefault(thing, path) != path:
            found[path] = [unordered("same as", [first_paths[thing]])]
        elif inspect.isclass(thing):
            found[path] = list(describe_class(thing, constructor=name in exported or is_record(thing)))
        else:
            found[path] = [call("call", parameters(thing))] if callable(thing) else []
    return found


def mentioned(thing: object) -> list[object]:
    """The annotations on a function or a class. A constructor's are wiring, and are left out."""
    if not inspect.isclass(thing):
        return list(inspect.get_annotations(thing, eval_str=True).values()) if callable(thing) else []
    hints = list(typing.get_type_hints(thing).values())
    for member in members(thing).values():
        # Properties, cached properties and class methods each keep their function under another name.
        inner = (getattr(member, name) for name in ("fget", "func", "__func__") if hasattr(member, name))
        if inspect.isfunction(function := next(inner, member)):
            hints += typing.get_type_hints(function).values()
    return hints


def reachable(roots: Iterable[object]) -> set[type]:
    """Our types that the roots take or return, at any depth."""
    found, waiting = set(), [hint for root in roots for hint in mentioned(root)]
    while waiting:
        hint = waiting.pop()
        if is_ours(hint) and hint not in found:
            found.add(hint)
            waiting += mentioned(hint)
        waiting += hint if isinstance(hint, list) else typing.get_args(hint)
        waiting += filter(is_ours, [typing.get_origin(hint)])
    return found


def errors(root: type) -> Iterator[type]:
    if not root.__name__.startswith("_"):
        yield root
    for below in root.__subclasses__():
        yield from errors(below)


def public_paths(user: "kairo.User") -> list[str]:
    modules = [f"{name}:" for name, text in sources().items() if re.search(r"(?m)^__all__\b", text)]
    names = [module + name for module in modules for name in pkgutil.resolve_name(module).__all__]
    exported = [pkgutil.resolve_name(name) for name in names]
    parts = [type(getattr(user, part)) for part in PARTS]
    types = reachable([kairo.Kairo, kairo.User, *parts]) | {kairo.Kairo, *errors(kairo.KairoError)}
    types |= {cls for cls in [*parts, *reachable(exported)] if cls not in exported}
    # A package sorts before its modules, so a class is described where it is exported.
    return sorted({*modules, *names, *map(path_of, types)}, key=lambda path: path.split(":"))


def describe_parts(user: "kairo.User", paths: Iterable[str]) -> Interface:
    """Which of the described classes each part of a user is."""
    classes = {path: cls for path in paths if inspect.isclass(cls := pkgutil.resolve_name(path))}
    lines = [
        unordered(f".{part} is", (p for p, cls in classes.items() if isinstance(getattr(user, part), cls)))
        for part in PARTS
        if hasattr(user, part)
    ]
    return {"user": lines}


# Commands


def describe_command(name: str, command: click.Command) -> Interface:
    context, arguments, options, choices = click.Context(command), [], [], []
    for param in command.params:
        optional = "" if param.required else "="
        if isinstance(param, click.Argument):
            arguments.append(f"{param.name}{'' if param.nargs == 1 else '...'}{optional}")
        else:
            value = "" if param.is_flag or param.count else " X..." if param.multiple else " X"
            first, *aliases = sorted(param.opts, key=len, reverse=True) + param.secondary_opts
            options += [f"{first}{value}{optional}", *(f"{alias}{value}=" for alias in aliases)]
        if isinstance(param.type, click.Choice):
            values = (str(getattr(choice, "value", choice)) for choice in param.type.choices)
            choices.append(unordered(max(param.opts, key=len), values))
    if helps := command.context_settings.get("help_option_names"):
        options += [f"{option}=" for option in helps]
    found = {name: [call("takes", [*arguments, "*", *options] if options else arguments), *choices]}
    if isinstance(command, click.Group):
        for below in command.list_commands(context):
            found |= describe_command(f"{name} {below}", command.get_command(context, below))
    return found


# Routes


def shapes(schema: dict, models: dict) -> Iterator[dict]:
    """What a JSON schema allows, looking through references, unions and lists."""
    if "$ref" in schema:
        schema = models[schema["$ref"].rpartition("/")[2]]
    yield schema
    for inner in [*schema.get("anyOf", ()), *([schema["items"]] if "items" in schema else [])]:
        yield from shapes(inner, models)


def json_schema(message: dict) -> dict:
    return message.get("content", {}).get("application/json", {}).get("schema", {})


def describe_sent(name: str, schema: dict, models: dict) -> Iterator[str]:
    for shape in shapes(schema, models):
        if "enum" in shape:
            yield unordered(name, map(str, shape["enum"]))
        if fields := shape.get("properties"):
            yield call(name, ["*", *(f if f in shape.get("required", ()) else f"{f}=" for f in fields)])
            for field, inner in fields.items():
                yield from describe_sent(f"{name}.{field}", inner, models)


def describe_route(route: dict, models: dict) -> Iterator[str]:
    sent = {f"{one['in']}.{one['name']}": one for one in route.get("parameters", ())}
    if body := route.get("requestBody"):
        sent["body"] = {**body, "schema": json_schema(body)}
    takes = [name if one.get("required") else f"{name}=" for name, one in sent.items()]
    yield call("takes", ["*", *takes] if takes else [])
    for name, one in sent.items():
        yield from describe_sent(name, one["schema"], models)
    for code, answer in route["responses"].items():
        fields = [
            field for shape in shapes(json_schema(answer), models) for field in shape.get("properties", ())
        ]
        if code.startswith("2") and fields:
            yield unordered(f"answers {code}", fields)


def describe_routes(schema: dict) -> Interface:
    models = schema.get("components", {}).get("schemas", {})
    return {
        f"{method.upper()} {path}": list(describe_route(route, models))
        for path, methods in schema["paths"].items()
        for method, route in methods.items()
    }


# Environment


def describe_environment() -> Interface:
    names = {name for text in sources().values() for name in re.findall(r'environ\.get\("(\w+)"', text)}

    class Watched(dict):
        def get(self, name, default=None):
            names.add(name)
            return default

    kairo.Settings.from_env(Watched())
    return {"environment": [unordered("reads", names)]}


def describe(paths: Iterable[str] | None = None) -> Interface:
    """The whole interface. `paths` are the Python names to describe; by default, all that are public."""
    from kairo.api.app import create_app
    from kairo.cli import main

    with scratch_kairo() as opened:
        user = opened.user("alex")
        python = describe_python(public_paths(user) if paths is None else paths)
        return {
            **python,
            **describe_parts(user, python),
            **describe_command("$ kairo", main),
            **describe_routes(create_app(opened).openapi()),
            **describe_environment(),
        }


if __name__ == "__main__":
    print(HEADER, dump(describe()), sep="\n")
