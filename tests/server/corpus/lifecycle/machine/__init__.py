"""The lifecycle's state machine, with a file of actions for each job. ``test_state_machine`` joins them."""
