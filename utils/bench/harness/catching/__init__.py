"""How often schedules expose bugs, and at what cost."""
