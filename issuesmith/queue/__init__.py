"""What lives in Redis: the queue, locks, pacing and small facts."""
