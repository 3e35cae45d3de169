# No tuning: every system keeps the settings that it ships with.
defaults: [grid, _self_]
points: 0
