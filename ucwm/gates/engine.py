from ucwm.engine import Engine as Engine
