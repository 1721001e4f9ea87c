"""CUDA tensors for a machine with no card. They hold real values, and keep CUDA's rules.

Tensors on the "meta" device have no values, so they could not be decoded, sorted by length or
compared with a CPU's answers. These are CPU tensors with a mark, which report the device "cuda".
"""

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map

_CUDA = torch.device("cuda", 0)
_ABOUT_THE_DEVICE = {"device": _CUDA, "is_cuda": True, "is_cpu": False}
_TO_NUMPY = {"numpy", "__array__"}
_INDEXING = {"__getitem__", "__setitem__"}  # An index may come from the CPU.
_ACROSS_DEVICES = {"copy_", "_has_compatible_shallow_copy_type"}


def is_on_gpu(value):
    return isinstance(value, Tensor) and vars(value).get("on_gpu", False)


def _marked(value, on_gpu):
    for leaf in tree_leaves(value):
        if isinstance(leaf, Tensor):
            vars(leaf)["on_gpu"] = on_gpu
    return value


def _is_cuda(value):
    return (isinstance(value, torch.device) and value.type == "cuda") or (
        isinstance(value, str) and value.startswith("cuda")
    )


class ImitationGpu(TorchFunctionMode):
    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs, name = kwargs or {}, function.__name__
        if name in ("__get__", "__set__"):
            return self._attribute(function, *args)
        if name in ("to", "cpu"):
            return self._moved(function, args, kwargs)
        if name in _TO_NUMPY and is_on_gpu(args[0]):
            raise TypeError("can't convert cuda:0 device type tensor to numpy")
        if name in _ACROSS_DEVICES or name in ("device", "_parse_to"):
            return function(*args, **kwargs)

        tensors = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, Tensor)]
        on_gpu = any(map(is_on_gpu, tensors))
        if name in _INDEXING and is_on_gpu(args[0]):
            tensors = [value for value in args[2:] if isinstance(value, Tensor)]
        if on_gpu and any(tensor.dim() and not is_on_gpu(tensor) for tensor in tensors):
            raise RuntimeError(f"{name} expected all tensors to be on the same device")
        if kwargs.get("device") is not None:
            on_gpu = _is_cuda(kwargs["device"])
            kwargs = kwargs | {"device": "cpu"} if on_gpu else kwargs
        result = function(*args, **kwargs)
        return _marked(result, True) if on_gpu else result

    def _attribute(self, function, tensor, *value):
        name, result = function.__self__.__name__, function(tensor, *value)
        if value and name == "data":  # This is how a module moves its parameters.
            _marked(tensor, is_on_gpu(value[0]))
        if value:
            return result
        return _ABOUT_THE_DEVICE.get(name, _marked(result, True)) if is_on_gpu(tensor) else result

    def _moved(self, function, args, kwargs):
        tensor, *rest = args
        places = [
            p for p in (*rest, *kwargs.values()) if isinstance(p, str | torch.device | Tensor)
        ]
        on_gpu = is_on_gpu(tensor) and function.__name__ == "to"
        if places:
            on_gpu = _is_cuda(places[0]) or is_on_gpu(places[0])
        args, kwargs = tree_map(lambda own: "cpu" if _is_cuda(own) else own, (args, kwargs))
        result = function(*args, **kwargs)
        return _marked(result if on_gpu == is_on_gpu(tensor) else result.clone(), on_gpu)
