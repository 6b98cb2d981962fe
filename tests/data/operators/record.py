"""Records calls.json: what PyTorch's profiler writes for a call of each operator, beside a count that uses no formula.

Bytes are those of the tensors that went in and came out. FLOPs are counted by running the operator on ones, so that
its result adds up to the number of its multiplications. Operators that exist only for GPUs are recorded before they
fail, or run on meta tensors. Their counts are those of the same call written with operators that a CPU has.
"""

import json
import tempfile
from pathlib import Path

import torch
import torch.nn.functional as F
from torch.profiler import ProfilerActivity, profile

aten = torch.ops.aten
BF16, FP8 = torch.bfloat16, torch.float8_e4m3fn
KEYS = ("Input Dims", "Input type", "Input Strides", "Concrete Inputs")
calls = []


def ones(*sizes, dtype=torch.float32):
    return torch.ones(sizes, dtype=dtype)


def meta(*sizes, dtype=BF16):
    return torch.empty(sizes, dtype=dtype, device="meta")


def size_of(*values):
    tensors = [value for value in values if isinstance(value, torch.Tensor)]
    return sum(t.untyped_storage().nbytes() for t in tensors)


def record(name, *arguments, flops=None, results=1, unread=0, size=None, **named):
    """Counts the inputs after the `unread` ones and the first `results`, unless it is given the `size`."""
    with profile(activities=[ProfilerActivity.CPU], record_shapes=True) as profiler:
        try:
            out = getattr(aten, name)(*arguments, **named)
        except (NotImplementedError, RuntimeError):
            if size is None:
                raise
    with tempfile.NamedTemporaryFile(suffix=".json") as file:
        profiler.export_chrome_trace(file.name)
        events = [e for e in json.loads(Path(file.name).read_text())["traceEvents"] if e["name"] == f"aten::{name}"]
    recorded = min(events, key=lambda event: event["ts"])["args"]
    if size is None:
        size = size_of(*arguments[unread:], *(out if isinstance(out, tuple) else (out,))[:results])
    calls.append({"name": f"aten::{name}", "inputs": [recorded[key] for key in KEYS], "flops": flops, "bytes": size})


def products(result):
    return 2 * int(result.sum())


def matrices():
    a, b, batch_a, batch_b = ones(5, 7), ones(7, 3), ones(4, 5, 7), ones(4, 7, 3)
    record("mm", a, b, flops=products(a @ b))
    record("mm", a, b, out=ones(5, 3), flops=products(a @ b))
    record("bmm", batch_a, b.expand(4, 7, 3), flops=products(batch_a @ b))
    record("addmm", ones(3), a, b, flops=products(a @ b))
    record("_addmm_activation", ones(3), a, b, flops=products(a @ b))
    record("baddbmm", ones(4, 5, 3), batch_a, batch_b, flops=products(batch_a @ batch_b))
    scale, flops = meta(dtype=torch.float32), products(ones(32, 64) @ ones(64, 16))
    record(
        "_scaled_mm", meta(32, 64, dtype=FP8), meta(16, 64, dtype=FP8).t(), scale, scale, out_dtype=BF16, flops=flops
    )
    offsets = meta(2, dtype=torch.int32)
    record("_grouped_mm", meta(32, 64), meta(2, 64, 16), offsets, flops=2 * products(ones(16, 64) @ ones(64, 16)))
    record("_grouped_mm", meta(32, 64), meta(64, 16), offsets, flops=2 * products(ones(32, 32) @ ones(32, 16)))
    record("_grouped_mm", meta(2, 32, 64), meta(64, 16), offsets, flops=2 * products(ones(32, 64) @ ones(64, 8)))
    record("_grouped_mm", meta(2, 32, 64), meta(2, 64, 16), flops=2 * flops)
    scaled = (
        meta(2, 32, 64, dtype=FP8),
        meta(2, 16, 64, dtype=FP8).mT,
        meta(2, 32, dtype=torch.float32),
        meta(2, 16, dtype=torch.float32),
    )
    record("_scaled_grouped_mm", *scaled, out_dtype=BF16, flops=2 * flops, size=size_of(*scaled, meta(2, 32, 16)))


def convolutions():
    x, w, stride, padding, dilation = ones(2, 6, 11, 13), ones(4, 3, 3, 2), [2, 3], [1, 2], [2, 1]
    # Multiplications by the padding count too.
    y = F.conv2d(F.pad(x, (2, 2, 1, 1), value=1), w, None, stride, 0, dilation, 2)
    forward = {"flops": products(y), "size": size_of(x, w, y)}
    general = x, w, None, stride, padding, dilation, False, [0, 0], 2
    record("convolution", *general, flops=products(y))
    record("_convolution", *general, False, False, False, False, flops=products(y))
    record("convolution_overrideable", *general, **forward)
    record("cudnn_convolution", x, w, padding, stride, dilation, 2, False, False, False, **forward)
    record("cudnn_convolution_relu", x, w, None, stride, padding, dilation, 2, **forward)
    for name in ("miopen_convolution", "miopen_depthwise_convolution"):
        record(name, x, w, None, padding, stride, dilation, 2, False, False, **forward)
    record("_conv_depthwise2d", x, w, [3, 2], None, stride, padding, dilation, **forward)
    cube, filters = ones(1, 2, 5, 6, 7), ones(2, 1, 2, 3, 2)
    z = F.conv3d(cube, filters, stride=2, groups=2)
    record(
        "conv_depthwise3d",
        cube,
        filters,
        [2, 3, 2],
        None,
        [2],
        [0],
        [1],
        flops=products(z),
        size=size_of(cube, filters, z),
    )

    # A transposed one's padding crops products that were made.
    flops = products(F.conv_transpose2d(y.fill_(1), w, None, stride, 0, 0, 2, dilation))
    back = F.conv_transpose2d(y, w, None, stride, padding, [1, 2], 2, dilation)
    transposed = {"flops": flops, "size": size_of(y, w, back)}
    record("convolution", y, w, None, stride, padding, dilation, True, [1, 2], 2, flops=flops)
    record("cudnn_convolution_transpose", y, w, padding, [1, 2], stride, dilation, 2, False, False, False, **transposed)
    record("miopen_convolution_transpose", y, w, None, padding, [1, 2], stride, dilation, 2, False, False, **transposed)

    for is_transposed, data in ((False, x), (True, y)):
        layout = stride, [0, 0], dilation, is_transposed, [0, 0], 2
        gradient = torch.ones_like(aten.convolution(data, w, None, *layout))
        for mask, read in (
            ([True, False, False], (w,)),
            ([False, True, False], (data,)),
            ([True, True, False], (data, w)),
        ):
            arguments = gradient, data, w, None, *layout, mask
            made = [g for g, wanted in zip(aten.convolution_backward(*arguments), mask, strict=True) if wanted]
            record(
                "convolution_backward", *arguments, flops=sum(map(products, made)), size=size_of(gradient, *read, *made)
            )


def attention_flops(queries, keys, backward):
    """Of two sequences, six query heads, and heads of 16 for the query and key and 8 for the value."""
    q, k, v, scores = ones(2, 6, queries, 16), ones(2, 6, keys, 16), ones(2, 6, keys, 8), ones(2, 6, queries, keys)
    gradient = ones(2, 6, queries, 8)
    made = (
        (q @ k.mT, scores.mT @ gradient, gradient @ v.mT, scores @ k, scores.mT @ q)
        if backward
        else (q @ k.mT, scores @ v)
    )
    return sum(map(products, made))


def attention(causal, keys):
    share = 2 if causal else 1
    q, k, v, o = (
        ones(*sizes, dtype=BF16) for sizes in ((2, 6, 24, 16), (2, 3, keys, 16), (2, 3, keys, 8), (2, 6, 24, 8))
    )
    lse, seed = ones(2, 6, 24), ones(dtype=torch.int64)
    forward = {"flops": attention_flops(24, keys, False) // share, "size": size_of(q, k, v, o)}
    backward = {
        "flops": attention_flops(24, keys, True) // share,
        "size": size_of(o, q, k, v, o, lse, seed, seed, q, k, v),
    }
    lengths, mask = (None, None, 24, keys), [True, True, True, False]
    record("_cudnn_attention_forward", q, k, v, None, *lengths, True, 0.0, causal, **forward)
    record("_scaled_dot_product_flash_attention", q, k, v, 0.0, causal, **forward)
    record("_scaled_dot_product_efficient_attention", q, k, v, None, True, 0.0, causal, **forward)
    record("_scaled_dot_product_cudnn_attention", q, k, v, None, True, 0.0, causal, **forward)
    for name in ("_cudnn_attention_backward", "_scaled_dot_product_cudnn_attention_backward"):
        record(name, o, q, k, v, o, lse, seed, seed, None, *lengths, 0.0, causal, **backward)
    record(
        "_scaled_dot_product_flash_attention_backward",
        o,
        q,
        k,
        v,
        o,
        lse,
        *lengths,
        0.0,
        causal,
        seed,
        seed,
        **backward,
    )
    record(
        "_scaled_dot_product_efficient_attention_backward",
        o,
        q,
        k,
        v,
        None,
        o,
        lse,
        seed,
        seed,
        0.0,
        mask,
        causal,
        **backward,
    )
    q, k, v, o = (tensor.transpose(1, 2) for tensor in (q, k, v, o))
    record("_flash_attention_forward", q, k, v, *lengths, 0.0, causal, False, **forward)
    record("_efficient_attention_forward", q, k, v, None, *lengths, 0.0, int(causal), True, **forward)
    record("_flash_attention_backward", o, q, k, v, o, lse, *lengths, 0.0, causal, seed, seed, **backward)
    record(
        "_efficient_attention_backward",
        o,
        q,
        k,
        v,
        None,
        o,
        *lengths,
        lse,
        0.0,
        seed,
        seed,
        int(causal),
        False,
        **backward,
    )


def norms():
    """Their weights and statistics do not count."""
    x, c, stat, group = ones(3, 4, 5), ones(4), ones(3, 4, 1), ones(3, 2)
    forward, backward, every = {"size": size_of(x, x)}, {"size": size_of(x, x, x)}, [True, True, True]
    record("native_layer_norm", x, [5], ones(5), ones(5), 1e-5, **forward)
    record("native_layer_norm_backward", x, x, [5], stat, stat, ones(5), ones(5), every, **backward)
    record("native_group_norm", x, c, c, 3, 4, 5, 2, 1e-5, **forward)
    record("native_group_norm_backward", x, x, group, group, c, 3, 4, 5, 2, every, **backward)
    record("_fused_rms_norm", x, [5], ones(5), 1e-5, **forward)
    record("_fused_rms_norm_backward", x, x, [5], stat, ones(5), [True, True], **backward)
    for name in ("native_batch_norm", "_native_batch_norm_legit", "cudnn_batch_norm", "miopen_batch_norm"):
        record(name, x, c, c, ones(4), ones(4), True, 0.1, 1e-5, **forward)
    record("native_batch_norm_backward", x, x, c, c, c, c, c, True, 1e-5, every, **backward)
    record("cudnn_batch_norm_backward", x, x, c, c, c, c, c, 1e-5, c, **backward)
    record("miopen_batch_norm_backward", x, x, c, c, c, c, c, 1e-5, **backward)
    for name in ("_softmax", "_log_softmax"):
        record(name, x, 1, False)
        record(f"{name}_backward_data", x, x, 1, torch.float32)


def reductions():
    x = ones(3, 4, 5, dtype=BF16)
    for name in ("sum", "mean", "amax", "amin", "var", "std"):
        record(name, x, [0, -1])
    for name in ("prod", "argmax", "argmin", "all", "any"):
        record(name, x, 1)
    for name in ("max", "min"):
        record(name, x, 1, results=2)
    for name in ("norm", "linalg_vector_norm"):
        record(name, x, 2, [1], False, dtype=torch.float32)
    for name in ("sum", "max", "all", "argmax", "linalg_vector_norm"):
        record(name, x)
    record("sum", ones(3, 4, dtype=torch.bool), [1])
    record("sum", x, [1], True, dtype=torch.float32)
    record("mean", x, [1], out=ones(3, 5, dtype=BF16))


def elementwise():
    x, row, whole, mask = (
        ones(3, 4, 5, dtype=BF16),
        ones(4, 1),
        ones(3, 4, 5, dtype=torch.int16),
        ones(5, dtype=torch.bool),
    )
    for name in "abs neg sign floor ceil round nan_to_num isnan logical_not".split():
        record(name, x)
    for name in "relu leaky_relu hardtanh hardswish elu gelu silu mish softplus".split():
        record(name, x)
    for name in "sqrt rsqrt reciprocal exp log log2 log1p sin cos tanh erf sigmoid bitwise_not".split():
        record(name, whole)
    for name in "add sub mul div pow remainder maximum minimum clamp_min clamp_max".split():
        record(name, x, row)
    for name in "eq ne lt le gt ge logical_and logical_or".split():
        record(name, x, row)
    for name in ("bitwise_and", "bitwise_or", "div"):
        record(name, whole, whole)
    for name in ("gelu", "silu", "sigmoid", "tanh"):
        record(f"{name}_backward", x, x)
    for name in ("addcmul", "addcdiv", "lerp", "clamp"):
        record(name, x, x, ones(5, dtype=BF16))
    record("threshold", x, 0, 0)
    record("threshold_backward", x, x, 0)
    record("leaky_relu_backward", x, x, 0.1, False)
    record("hardtanh_backward", x, x, 0, 1)
    record("where", mask, x, x)
    record("masked_fill_", x, mask, 2.0)
    record("add_", x, row)
    record("add", x, ones(3, 4, 5, dtype=torch.float16))
    record("mul", x, ones(dtype=torch.float64))
    record("mul", row.expand(3, 4, 5), x)
    record("mul", x, x, out=ones(3, 4, 5))
    record("pow", whole, 0.5)
    record("copy_", x, row, unread=1)
    record("fill_", x, 2, unread=1)
    for name in ("zero_", "normal_", "uniform_"):
        record(name, x, unread=1)


matrices()
convolutions()
attention(causal=False, keys=40)
attention(causal=True, keys=24)
norms()
reductions()
elementwise()
lines = ",\n".join(json.dumps(call, separators=(",", ":")) for call in calls)
Path(__file__).with_name("calls.json").write_text(f'{{"torch": "{torch.__version__}", "calls": [\n{lines}\n]}}\n')
