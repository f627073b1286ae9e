"""Finds the system: an endpoint, or the module here with `read(folder, options)` that a model names."""

import pkgutil
from importlib import import_module

from simp_core import systems
from simp_core.errors import InputError
from simp_core.model import folder as model_folder
from simp_core.options import Options
from simp_core.systems.base import System
from simp_core.systems.endpoint import system as endpoint

_DEFAULT = "neural"


def system_fingerprint(options: Options) -> str:
    if options.endpoint:
        return endpoint.fingerprint(options)
    return model_folder.fingerprint(model_folder.find_model(options.model))


def read_system(options: Options) -> System:
    if options.endpoint:
        return endpoint.Endpoint.read(options.endpoint, options)
    folder = model_folder.find_model(options.model)
    name = str(model_folder.read_values(folder).get("system", _DEFAULT))
    if options.rules and name != _DEFAULT:
        raise InputError(f"{options.model} is a baseline, which does not take --rules")
    known = [module.name for module in pkgutil.iter_modules(systems.__path__)]
    module = name.replace("-", "_")
    read = getattr(import_module(f"{systems.__name__}.{module}"), "read", None) if module in known else None
    if read is None:
        raise InputError(f"{folder}: is for the system '{name}', which this simp lacks; upgrade simp")
    system: System = read(folder, options)
    return system
