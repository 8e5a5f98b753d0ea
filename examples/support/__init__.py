"""A customer-support service: tickets, orders, refunds and a help centre."""
