"""Threads, forks, signals and clusters."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import rastrum
from shapes import FRONT, moved, square


def test_threads_share_a_scene(sample):
    def draw(scene, number):
        return rastrum.render(scene, size=40 + number % 3, azimuth=10 * number, shadows=True, edges=True).color

    shared, alone = rastrum.load(sample), rastrum.load(sample)
    with ThreadPoolExecutor(6) as pool:
        for number, color in enumerate(pool.map(draw, [shared] * 36, range(36))):
            assert np.array_equal(color, draw(alone, number))


def test_a_frame_sees_one_pose_while_another_thread_moves_it():
    scene = rastrum.Scene()
    node = scene.add(square())
    with ThreadPoolExecutor(3) as pool:
        depths = [pool.submit(lambda: rastrum.render(scene, FRONT, size=16, depth=True).depth) for _ in range(200)]
        while not depths[-1].done():
            node.pose = moved(z=1 - node.pose[2, 3])
        assert all(set(depth.result().round(3).flat) in ({4}, {5}) for depth in depths)


@pytest.mark.parametrize("work", ["load", "render"])
def test_other_threads_run_meanwhile(work):
    data, scene = b"v 1 2 3\n" * 500_000, square()
    call = {"load": lambda: rastrum.load(data), "render": lambda: rastrum.render(scene, size=2000)}[work]
    call()
    gate, has_run = threading.Lock(), []
    gate.acquire()
    other = threading.Thread(target=lambda: has_run.append(gate.acquire()))
    # The interpreter will not switch threads by itself, so only a call that lets go of the GIL lets the other run.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        gate.release()
        for _ in range(100):
            if not has_run:
                call()
        assert has_run
    finally:
        sys.setswitchinterval(interval)
        other.join()


FORK = """
import multiprocessing, sys, threading, warnings
import numpy as np
import rastrum

def everything(_=None):
    scene = rastrum.Scene()
    node = scene.add(rastrum.load(sys.argv[1]))
    rastrum.render(scene, size=8)
    node.pose = np.diag([2, 1, 1, 1])
    frames = rastrum.render_many(scene, turntable=3, size=300, normals=True, ground=True)
    return frames[1]._repr_png_(), scene.info(), rastrum.render(shared, size=64).color.tobytes()

def keep_drawing():
    while True:
        rastrum.render(shared, size=64, shadows=True)

shared = rastrum.load(sys.argv[1])
expected = everything()
if sys.argv[2] == "busy":
    # Python warns of any fork beside another thread.
    warnings.simplefilter("ignore", DeprecationWarning)
    threading.Thread(target=keep_drawing, daemon=True).start()
for _ in range(5):
    child = multiprocessing.get_context("fork").Process(target=lambda: sys.exit(everything() != expected))
    child.start()
    child.join()
    print(child.exitcode, everything() == expected)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
@pytest.mark.parametrize("parent", ["idle", "busy"])
def test_a_fork_after_a_render_draws_the_same(parent, run_python, sample):
    assert run_python(FORK, sample, parent) == "0 True\n" * 5


INTERRUPT = """
import signal, threading
import numpy as np
import rastrum

# A shell's background jobs inherit an ignored SIGINT.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Drawn to its end, the batch would take hours.
scene = rastrum.Scene.from_arrays(np.random.default_rng(0).random((200_000, 3)))
threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
try:
    rastrum.render_many(scene, turntable=1_000_000, size=4, supersample=16, point_size=4)
except KeyboardInterrupt:
    print("stopped", rastrum.render(scene, size=4).color.any())
"""


def test_ctrl_c_stops_a_long_batch(run_python):
    assert run_python(INTERRUPT) == "stopped True\n"


def test_the_dask_example_survives_a_bad_file_and_skips_finished_work(sample, tmp_path):
    models, out = tmp_path / "models", tmp_path / "out"
    (models / "inner").mkdir(parents=True)
    for name in ["a.glb", "inner/a.glb"]:
        (models / name).write_bytes(sample.read_bytes())
    (models / "bad.obj").write_text("v 0 0 0\nf 1 2 3\n")

    def run():
        script = Path(__file__).parents[1] / "examples/render_folder.py"
        words = [sys.executable, script, models, out, "--size=32"]
        return subprocess.run(words, capture_output=True, text=True, timeout=300)

    first = run()
    assert (first.returncode, first.stdout) == (1, "2 rendered, 0 already done, 1 failed\n")
    assert "bad.obj:2" in first.stderr
    expected = rastrum.render(rastrum.load(sample), size=32, depth=True, ids=True)
    assert np.array_equal(np.load(out / "inner/a.glb.depth.npy"), expected.depth)
    assert np.array_equal(np.load(out / "a.glb.ids.npy"), expected.ids)

    untouched = (out / "a.glb.png").stat().st_ino
    (out / "inner/a.glb.ids.npy").unlink()
    (models / "bad.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    second = run()
    assert (second.returncode, second.stdout) == (0, "2 rendered, 1 already done, 0 failed\n")
    assert (out / "a.glb.png").stat().st_ino == untouched
