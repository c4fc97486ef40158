"""Importing a plugin as Hermes does, and running its registration."""

from __future__ import annotations

import os
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import ModuleType

from . import calling, fitted, wire
from .context import ExclusiveContext, PluginContext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .registry import Registry


class Unloadable(Exception):
    """The plugin raised nothing, but is not what Hermes can load."""


def load(request: dict[str, Any], registry: Registry, connection: wire.Connection) -> dict[str, Any] | None:
    """Load the plugin into registry. Return the failure, if there is one."""
    stage = "import"
    ctx: Any = None
    try:
        is_model_provider = request["kind"] == "model-provider"
        if is_model_provider:
            _watch_model_providers(registry)
        target = _import_entry_point(request["entry_point"]) if request.get("entry_point") else None
        if target is None:
            target = _import_folder(request, registry)
        stage = "register"
        context = ExclusiveContext if request["memory"] or request["kind"] == "exclusive" else PluginContext
        ctx = fitted.fit(context(request, registry, connection), request, registry)
        if request["memory"]:
            registry.register_again = lambda: _register_memory(target, ctx, registry)
            registry.register_again()
        elif is_model_provider:
            if callable(target):
                target()
            if not registry.active("model_provider"):
                raise Unloadable("it did not call providers.register_provider() when imported")
        else:
            registry.register_again = lambda: _register(target, ctx, registry)
            registry.register_again()
    except Unloadable as error:
        return {"stage": stage, "message": str(error)}
    except BaseException as error:
        from .failure import explain

        return {**explain(error, stage, registry.folder), "unknown": fitted.excuse(error, ctx, registry)}
    return None


def warn_of_shadows(registry: Registry, hermes: str) -> None:
    """Warn of each top-level module of the checkout whose name the plugin has taken for a file of its own."""
    for name, module in list(sys.modules.items()):
        path = vars(module).get("__file__") if "." not in name and isinstance(module, ModuleType) else None
        if not isinstance(path, str) or not (file := calling.own_file(registry.folder, path)):
            continue
        homes = (os.path.join(hermes, name + ".py"), os.path.join(hermes, name, "__init__.py"))
        if any(map(os.path.isfile, homes)):
            registry.warn(
                f"its {file} is imported as {name}, which is a module of Hermes: whichever is imported first "
                f"replaces the other for both; use 'from .{name} import ...', and leave sys.path alone"
            )


def _import_entry_point(value: str) -> object:
    module, _, attribute = value.partition(":")
    target: object = import_module(module)
    for name in filter(None, attribute.split(".")):
        target = getattr(target, name)
    return target


def _import_folder(request: dict[str, Any], registry: Registry) -> ModuleType:
    folder, name = request["dir"], request["module"]
    file = os.path.join(folder, "__init__.py")
    if not os.path.isfile(file):
        raise Unloadable(f"No __init__.py in {os.path.basename(folder)}")
    # Only these have a parent: a dot in any other name is part of the plugin's key.
    for parent in ("hermes_plugins", "_hermes_user_memory", "plugins.memory", "plugins.model_providers"):
        if name.startswith(parent + "."):
            _provide_package(parent)
    module = _new_module(name, file)
    module.__path__ = [folder]
    module.__package__ = name
    assert module.__spec__
    module.__spec__.submodule_search_locations = module.__path__
    _attach(module)
    failed = _run_siblings(module, folder) if request["memory"] else {}
    SourceFileLoader(name, file).exec_module(module)
    for sibling, error in failed.items():
        if f"{name}.{sibling}" not in sys.modules:
            registry.warn(f"{sibling}.py failed, which Hermes ignores: {error}")
    return module


def _provide_package(name: str) -> None:
    """Import a package of Hermes or, where there is none, make an empty one."""
    if name in sys.modules:
        return
    if name.startswith("plugins"):
        try:
            import_module(name)
            return
        except ImportError:
            if "." in name:
                _provide_package("plugins")
    package = sys.modules[name] = ModuleType(name)
    package.__path__, package.__package__ = [], name
    package.__spec__ = ModuleSpec(name, None, is_package=True)
    _attach(package)


def _new_module(name: str, file: str) -> ModuleType:
    """Enter a module in sys.modules, not yet run. importlib.util would do it, but is slow to import."""
    module = sys.modules[name] = ModuleType(name)
    module.__loader__ = loader = SourceFileLoader(name, file)
    module.__spec__ = spec = ModuleSpec(name, loader, origin=file)
    spec.has_location = True
    module.__file__, module.__package__ = file, spec.parent
    return module


def _attach(module: ModuleType) -> None:
    parent, _, child = module.__name__.rpartition(".")
    if parent in sys.modules:
        setattr(sys.modules[parent], child, module)


def _run_siblings(package: ModuleType, folder: str) -> dict[str, str]:
    """Run each top-level file of a memory provider, as Hermes does first. Return the errors by module."""
    failed = {}
    for file in sorted(os.listdir(folder)):
        stem, extension = os.path.splitext(file)
        name, path = f"{package.__name__}.{stem}", os.path.join(folder, file)
        if extension != ".py" or stem == "__init__" or name in sys.modules:
            continue
        module = _new_module(name, path)
        try:
            SourceFileLoader(name, path).exec_module(module)
            _attach(module)
        except BaseException as error:
            # If the package needs it, it runs again, and the failure then names the true cause.
            sys.modules.pop(name, None)
            failed[stem] = wire.describe(error)
    return failed


def _register(target: object, ctx: PluginContext, registry: Registry) -> None:
    register = getattr(target, "register", target)
    if not callable(register):
        raise Unloadable("no register() function")
    result = register(ctx)
    if hasattr(result, "cr_code"):
        result.close()
        registry.warn("register() is async, so Hermes never runs its body; make it a plain function")


def _register_memory(target: object, ctx: PluginContext, registry: Registry) -> None:
    """Take the provider that register() gives, or else the first subclass that can be built without arguments."""
    errors: list[BaseException] = []
    if not isinstance(target, type) and (hasattr(target, "register") or callable(target)):
        try:
            _register(target, ctx, registry)
        except (Exception, SystemExit) as error:
            errors.append(error)
    if not registry.active("memory_provider"):
        base = import_module("agent.memory_provider").MemoryProvider
        members = [value for _, value in sorted(vars(target).items())] if isinstance(target, ModuleType) else [target]
        for member in members:
            if isinstance(member, type) and issubclass(member, base) and member is not base:
                try:
                    ctx.register_memory_provider(member())
                    break
                except Exception as error:
                    errors.append(error)
            elif member is target and isinstance(member, base):
                ctx.register_memory_provider(member)
    if not registry.active("memory_provider"):
        raise errors[0] if errors else Unloadable("loaded but no provider instance found")
    if errors:
        registry.warn(f"its provider was found despite an error, which Hermes ignores: {wire.describe(errors[0])}")


def _watch_model_providers(registry: Registry) -> None:
    """List each profile that is passed to providers.register_provider."""
    providers: Any = import_module("providers")
    register = providers.register_provider

    def register_provider(profile: Any, *args: Any, **kwargs: Any) -> Any:
        result = register(profile, *args, **kwargs)
        if not isinstance(profile, import_module("providers.base").ProviderProfile):
            registry.warn(f"its model provider, a {type(profile).__name__}, is no providers.base.ProviderProfile")
        registry.add_extension("model_provider", profile.name, profile)
        return result

    providers.register_provider = register_provider
