"""Why rules gave their answer: proofs, the reasons for a no, briefs, and the changes that would alter it."""
