"""Everything that touches the disk or git: settings, discovery, the plan and safe writes."""
