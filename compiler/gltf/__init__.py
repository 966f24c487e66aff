"""Reading glTF files into arrays, with the checks that a safe read needs."""
