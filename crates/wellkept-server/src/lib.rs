//! Wellkept for agents: the MCP tools.

pub mod mcp;
