//! Wellkept for agents: the MCP tools.
