"""Follows the links of a node tree through groups, reroutes and muted nodes."""

from dataclasses import dataclass
from typing import Any

import bpy

DEEPEST_GROUP = 64  # Only a damaged file has a group inside itself.


@dataclass(frozen=True)
class Node:
    data: Any  # Blender's node.
    groups: tuple[Any, ...] = ()  # The group nodes that it is inside, from the outermost.

    def input(self, identifier: str) -> Any:
        """None for one that this version of Blender lacks."""
        return _find(self.data.inputs, identifier)


@dataclass(frozen=True)
class Origin:
    """Where an input gets its value: a node's output, or else a socket's own setting."""

    node: Node | None
    socket: Any
    is_narrowed: bool  # A socket on the way holds one number.


def _find(sockets: Any, identifier: str) -> Any:
    return next((socket for socket in sockets if socket.identifier == identifier), None)


def _group_output(group: Any, identifier: str) -> Any:
    for node in group.node_tree.nodes if group.node_tree else ():
        if node.type == "GROUP_OUTPUT" and node.is_active_output:
            return _find(node.inputs, identifier)
    return None


def output_node(owner: Any) -> Node | None:
    """That of a material, world or light. From Blender 5 on, all that have a tree use it."""
    tree = owner.node_tree
    if not tree or (bpy.app.version < (5, 0) and not owner.use_nodes):
        return None
    node = tree.get_output_node("CYCLES")
    return Node(node) if node else None


class Graph:
    def __init__(self) -> None:
        self._links: dict[Any, dict[Any, Any]] = {}  # For each tree, by the socket they lead to.

    def _link_to(self, socket: Any) -> Any:
        tree = socket.id_data
        if tree not in self._links:
            self._links[tree] = {
                link.to_socket: link for link in tree.links if link.is_valid and not link.is_muted
            }
        return self._links[tree].get(socket)

    def origin(self, node: Node, identifier: str) -> Origin:
        first = socket = node.input(identifier)
        groups, is_narrowed, is_bypass = node.groups, False, False
        while socket is not None:
            is_narrowed |= socket.type == "VALUE"
            link = self._link_to(socket)
            if not link:
                return Origin(None, first if is_bypass else socket, is_narrowed)
            source, output = link.from_node, link.from_socket
            is_bypass = source.mute or source.type == "REROUTE"
            if source.type == "REROUTE":
                socket = source.inputs[0]
            elif source.mute:
                ways = (way for way in source.internal_links if way.to_socket == output)
                socket = next((way.from_socket for way in ways), None)
            elif source.type == "GROUP" and len(groups) < DEEPEST_GROUP:
                socket, groups = _group_output(source, output.identifier), (*groups, source)
            elif source.type == "GROUP_INPUT" and groups:
                socket, groups = _find(groups[-1].inputs, output.identifier), groups[:-1]
            else:
                return Origin(Node(source, groups), output, is_narrowed)
        return Origin(None, first, is_narrowed)
