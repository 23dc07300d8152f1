"""Imports TensorFlow quietly, before Keras can."""

import os

os.environ["KERAS_BACKEND"] = "tensorflow"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# oneDNN announces itself on stderr whatever the log level, and XLA does not use it.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")

import tensorflow as tf

tf.get_logger().setLevel("ERROR")
HAS_GPU = bool(tf.config.list_physical_devices("GPU"))
