"""The type of a node, for front ends that draw one and ask the graph nothing."""

from agentgit.planning.nodes import Node

__all__ = ["Node"]
