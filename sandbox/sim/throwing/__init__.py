"""Grabbing and throwing: the hand that holds a body, and estimates of its velocity at release."""
