"""Boards, and the open tools that build for them."""
