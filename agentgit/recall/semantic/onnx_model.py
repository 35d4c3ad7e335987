"""Serializes a graph as an ONNX model. The weights stay outside it, so it is a few kilobytes."""

from onnx import TensorProto, helper

from agentgit.recall.semantic.bert_graph import INPUTS, RUNTIME_DOMAIN, STANDARD_DOMAIN, BertGraph

_IR_VERSION = 8
_OPERATOR_SETS = {STANDARD_DOMAIN: 14, RUNTIME_DOMAIN: 1}


def serialize(graph: BertGraph) -> bytes:
    nodes = []
    for node in graph.nodes:
        made = helper.make_node(node.operator, node.inputs, node.outputs, domain=node.domain)
        made.attribute.extend(helper.make_attribute(*item) for item in node.attributes.items())
        nodes.append(made)
    inputs = [helper.make_tensor_value_info(name, TensorProto.INT32, None) for name in INPUTS]
    output = helper.make_tensor_value_info(graph.output, TensorProto.FLOAT, None)
    constants = [_external_tensor(name, values.shape) for name, values in graph.constants.items()]
    model = helper.make_model(
        helper.make_graph(nodes, "bert", inputs, [output], constants),
        ir_version=_IR_VERSION,
        opset_imports=[helper.make_opsetid(*item) for item in _OPERATOR_SETS.items()],
    )
    return bytes(model.SerializeToString())


def _external_tensor(name: str, shape: tuple[int, ...]) -> TensorProto:
    """Declares a tensor whose values are handed to the session separately."""
    tensor = TensorProto(
        name=name, dims=shape, data_type=TensorProto.FLOAT, data_location=TensorProto.EXTERNAL
    )
    tensor.external_data.add(key="location", value=name)
    return tensor
