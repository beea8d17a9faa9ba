"""Plans, and the workers that advance their tasks.

`plan.execute` runs one plan to its end. The dashboard's `Pool` shares its workers among many.
"""
