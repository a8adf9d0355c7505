"""Physics, with nothing but the standard library."""

import math

g = 9.81
speed_kmh = 54
angle = 35
mass = 250e-3
radius = 0.07
start_celsius, end_celsius = 20, 85

speed = speed_kmh / 3.6
reach = speed**2 * math.sin(2 * math.radians(angle)) / g
energy = 0.5 * mass * speed**2
density = mass / (4 / 3 * math.pi * radius**3)
start_kelvin = start_celsius + 273.15
end_kelvin = end_celsius + 273.15
growth = (end_kelvin - start_kelvin) / start_kelvin
period = 2 * math.pi * math.sqrt(radius / g)
decibels = 10 * math.log10(energy)
trips = 47 // 6

answers = [reach, energy, density, growth, period, decibels, trips]
