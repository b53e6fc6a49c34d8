"""Pretrained Wan video models as renderers: VACE as it comes, and PWM's ControlNet on a frozen backbone."""
