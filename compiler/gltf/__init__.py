"""Decodes glTF files into arrays, with the checks that a safe read needs. It knows no pass, rule or repair."""
