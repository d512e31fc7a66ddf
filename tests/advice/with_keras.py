"""Programs written with Keras. Each lowers the step that `model.fit` runs."""

import jax
import keras
from common import array, integers, lower, program
from keras import layers


def lower_fit(model, devices, x, y):
    model.optimizer.build(model.trainable_variables)
    variables = (
        model.trainable_variables,
        model.non_trainable_variables,
        model.optimizer.variables,
        model.metrics_variables,
    )
    state = tuple([v.value for v in group] for group in variables)
    return lower(model.train_step, devices, state, (x, y), donate_argnums=0)


class Remat(layers.Wrapper):
    def compute_output_shape(self, shape):
        return self.layer.compute_output_shape(shape)

    def call(self, x):
        return keras.remat(self.layer)(x)


class ChunkedHead(keras.Model):
    """Applies the last layer inside the loss, to two examples at a time."""

    def __init__(self, body, head):
        super().__init__()
        self.body, self.head = body, head
        head.build(body.output_shape)
        self.built = True

    def call(self, x):
        return self.body(x)

    def compute_loss(self, x, y, y_pred, sample_weight=None, training=True):
        def one(example):
            logits = self.head(example[0])
            return keras.losses.sparse_categorical_crossentropy(example[1], logits, True)

        return jax.lax.map(jax.checkpoint(one), (y_pred, y), batch_size=2).mean()


@program("cpu")
def keras_separable_convnet(fixed, devices):
    def block():
        return keras.Sequential(
            [
                layers.DepthwiseConv2D(3, padding="same"),
                layers.LayerNormalization(),
                layers.Dense(256, activation="gelu"),
                layers.Dense(64),
            ]
        )

    images = keras.Input((224, 224, 3))
    x = layers.Conv2D(64, 4, strides=4)(images)
    for _ in range(6):
        x = x + (Remat(block()) if fixed else block())(x)
    model = keras.Model(images, layers.Dense(10)(layers.GlobalAveragePooling2D()(x)))
    model.compile("adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    return lower_fit(model, devices, array(128, 224, 224, 3), integers(128))


@program("gpu")
def keras_next_word(fixed, devices):
    tokens = keras.Input((512,), dtype="int32")
    x = layers.Embedding(50000, 128)(tokens)
    x = layers.Conv1D(128, 5, padding="causal", activation="relu")(x)
    if fixed:
        model = ChunkedHead(keras.Model(tokens, x), layers.Dense(50000))
        model.compile("adam")
    else:
        model = keras.Model(tokens, layers.Dense(50000)(x))
        model.compile("adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    return lower_fit(model, devices, integers(128, 512), integers(128, 512))
