"""The widgets and the state that pages share. Module globals serve all visitors, so users' data is never in one."""
