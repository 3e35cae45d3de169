# Stage 3 tries this many values of a system's threshold, evenly spread over the range in the system's file.
points: 160
# Then it tries the settings that the file lists under `tune.also`.
also: true
# The best value replaces the shipped one if a one-sided paired t-test over recordings gives a p below this.
# null takes each system's own `tune.level`, which is 0.05 if its file has none. 1 takes any gain.
level: null
