"""The door for whoever runs the server. It reads tables, and writes only through actions."""
