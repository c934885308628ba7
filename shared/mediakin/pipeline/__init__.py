"""Jobs: their store, their plan, the scheduler, and the stages that several services share."""
