"""Windows drawn over the viewport: hints, notices, the timeline, help, dialogs and debug readouts."""
