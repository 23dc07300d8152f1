"""Placement, with the CPU split into two logical devices. The second stands in for a GPU."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from forecasting.backtest import Backtest
from forecasting.source import Source
from forecasting.task import Plan, Recipe
from grid.measurements.store import DatasetStore
from grid.workspace import Workspace
from tests.small_loads import import_loads, runs_and_task

STAND_IN = "/device:CPU:1"


def observe(folder):
    """Runs in a process of its own, since devices can only be split before TensorFlow starts."""
    from forecasting.models.tensorflow_start import choose_device, network_device, tf

    (cpu,) = tf.config.list_physical_devices("CPU")
    tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
    from forecasting.models.network import Network

    def run_out_of_memory():
        raise tf.errors.ResourceExhaustedError(None, None, "no memory on the card")

    store = DatasetStore(Workspace.open(folder / "workspace"))
    plan = Plan(test_steps=72, recipe=Recipe(epochs=1, units=8))
    runs, task = runs_and_task(store, import_loads(store, folder), plan)
    backtest = Backtest(Source.of(store, runs.dataset), task, plan)
    gpu = choose_device([STAND_IN], "stand-in")
    trained, loaded, back = (Network("nodal_lstm", d) for d in (gpu, network_device(), gpu))
    trained.fit(backtest.first_lesson)
    trained.save(folder)
    loaded.load(folder)
    loaded.save(folder)
    back.load(folder)
    origins = backtest.first_lesson.coming_origins
    networks = (trained, loaded, back)
    return {
        "descriptions": [trained.device, loaded.device],
        "fallback": choose_device([STAND_IN], "stand-in", run_out_of_memory).description,
        "places": [sorted({w.value.device[-5:] for w in n.model.weights}) for n in networks],
        "forecasts": [n.predict(backtest.encoder, origins, 6).ravel().tolist() for n in networks],
        "uses_xla": trained.model.jit_compile,
        "batches": [device.batch_size(50_000) for device in (gpu, network_device())],
        "recurrent": recurrent_layers(),
    }


def recurrent_layers():
    """What cuDNN asks of a layer, for each LSTM and GRU of every architecture."""
    import keras

    from forecasting.models import architectures
    from forecasting.models.catalogue import CATALOGUE

    found = []
    for name in (spec.name for spec in CATALOGUE.values() if spec.family == "network"):
        window = keras.Input((6, 4))
        for layer in keras.Model(window, getattr(architectures, name)(window)).layers:
            layer = getattr(layer, "forward_layer", layer)
            if isinstance(layer, keras.layers.LSTM | keras.layers.GRU):
                config = {"reset_after": True} | layer.get_config()
                keys = ("activation", "recurrent_activation", "dropout", "recurrent_dropout")
                found.append([config[key] for key in (*keys, "unroll", "use_bias", "reset_after")])
    return found


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    command = [sys.executable, "-m", "tests.forecasting.test_devices", tmp_path_factory.mktemp("d")]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CUDA_VISIBLE_DEVICES", "-1")
        done = subprocess.run(
            command, cwd=Path(__file__).parents[2], capture_output=True, text=True
        )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_a_model_trained_on_one_device_forecasts_the_same_on_the_other(seen):
    assert seen["places"] == [["CPU:1"], ["CPU:0"], ["CPU:1"]]
    trained, loaded, back = seen["forecasts"]
    assert loaded == pytest.approx(trained, rel=1e-6)
    assert back == pytest.approx(trained, rel=1e-6)


def test_the_device_is_named_and_a_cpu_gives_its_reason(seen):
    assert seen["descriptions"] == ["GPU (stand-in)", "CPU (CUDA_VISIBLE_DEVICES hides every GPU)"]
    assert seen["fallback"] == "CPU (the GPU failed a trial: no memory on the card)"


def test_a_gpu_gets_larger_batches_and_layers_that_its_fused_kernels_take(seen):
    assert (seen["batches"], seen["uses_xla"]) == ([512, 256], False)
    assert len(seen["recurrent"]) > 15
    assert all(layer == ["tanh", "sigmoid", 0, 0, False, True, True] for layer in seen["recurrent"])


if __name__ == "__main__":
    print(json.dumps(observe(Path(sys.argv[1]))))
