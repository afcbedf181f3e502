"""Makes many scenes of a few pictures: animals cut out, given other coats, crowded together and badly photographed."""

from dataclasses import replace

import cv2
import numpy as np

from benchmarks.heads.pictures import Picture


class Studio:
    def __init__(self, pictures: list[Picture], seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self.pictures = pictures
        self.traps = [picture for picture in pictures if picture.path.startswith("cameras")]
        self.bare = [picture for picture in pictures if (picture.animals > 0).mean() < 0.08]
        self.whole = [(picture, k) for picture in pictures for k, facing in enumerate(picture.facing) if facing]
        # Zebras and giraffes abound, so the few other species are drawn more often.
        self.whole += 4 * [(picture, k) for picture, k in self.whole if picture.path.startswith("cameras")]

    def pick(self, items):
        return items[self.random.integers(len(items))]

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def between(self, low: float, high: float) -> float:
        """Spread evenly on a logarithmic scale."""
        return float(np.exp(self.random.uniform(np.log(low), np.log(high))))

    def moved(self, picture: Picture, centre, scale: float, size, to=None, angle: float = 0.0) -> Picture:
        """The picture scaled and turned about `centre`, which lands on `to`; mirrored half of the time."""
        mirror = self.pick([1, -1])
        matrix = cv2.getRotationMatrix2D((0, 0), angle, scale)
        matrix[:, 0] *= mirror
        matrix[:, 2] = (np.divide(size, 2) if to is None else to) - matrix[:, :2] @ centre
        image = cv2.blur(picture.image, (round(1 / scale) | 1,) * 2) if scale < 0.6 else picture.image
        image = cv2.warpAffine(image, matrix, size, borderMode=cv2.BORDER_REPLICATE)
        animals = cv2.warpAffine(picture.animals, matrix, size, flags=cv2.INTER_NEAREST)
        return Picture(picture.path, image, animals, [mirror * facing * (abs(angle) < 30) for facing in picture.facing])

    def view(self, picture: Picture, size, most_zoom: float) -> Picture:
        extent = np.array(picture.image.shape[1::-1])
        scale = (size / extent).max() * (1 if self.chance(0.3) else self.between(1, most_zoom))
        half = np.divide(size, 2 * scale)
        return self.moved(picture, half + self.random.random(2) * (extent - 2 * half), scale, size)

    def noise(self, shape, grain: float, stretch: float = 1.0) -> np.ndarray:
        coarse = self.random.standard_normal((int(shape[0] / grain / stretch) + 2, int(shape[1] / grain) + 2))
        return cv2.resize(coarse.astype(np.float32), shape[1::-1], interpolation=cv2.INTER_CUBIC)

    def fur(self) -> np.ndarray:
        return self.between(25, 230) * (1 + self.random.uniform(-0.1, 1) * np.array([0.35, -0.05, -0.45], np.float32))

    def recoated(self, image: np.ndarray, length: float, plain: bool) -> np.ndarray:
        """The same relief in other colours; if `plain`, its pattern gives way to none, spots, stripes or patches."""
        grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
        if not plain:
            return (grey[..., None] / np.float32(140) * self.fur() + self.random.uniform(0, 40)).clip(0, 255)
        brush = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (int(length / 25) | 3,) * 2)
        smooth = cv2.GaussianBlur(
            cv2.morphologyEx(grey, self.pick([cv2.MORPH_CLOSE, cv2.MORPH_OPEN]), brush), (5, 5), 0
        )
        relief = (0.93 * smooth + 0.07 * grey + 20).astype(np.float32)[..., None]
        grain, stretch, level = self.pick([(1, 1, 9), (1, 1, 9), (1 / 45, 1, 0.5), (1 / 45, 8, 0.7), (1 / 5, 1, 0)])
        marks = np.clip(4 * (self.noise(grey.shape, max(grain * length, 1.5), stretch) - level), 0, 1)[..., None]
        coat = self.fur() * (1 - marks) + self.pick([15, 30, 235]) * marks
        return (relief / relief.mean() * coat).clip(0, 255)

    def joined(self, scene: Picture, place, length: float, behind: bool = False, angle: float = 0.0) -> Picture:
        """The scene with one more animal, `length` pixels long, centred on `place`."""
        picture, k = self.pick(self.whole)
        x, y, w, h = cv2.boundingRect((picture.animals == k + 1).astype(np.uint8))
        size = scene.image.shape[1::-1]
        angle += self.random.normal(0, 5)
        cut = self.moved(picture, np.array([x + w / 2, y + h / 2]), length / max(w, h), size, place, angle)
        covered = (cut.animals == k + 1) & (scene.animals == 0 if behind else True)
        image = self.recoated(cut.image, length, self.chance(0.6)) if self.chance(0.5) else cut.image
        image = image * np.clip(scene.image.mean() / (cut.image.mean() + 1), 0.4, 1.3) ** 0.5
        return self.covered(scene, image, covered, cut.facing[k])

    def seen_from_above(self, scene: Picture, place, length: float, angle: float) -> Picture:
        """The scene with a rounded back on it."""
        y, x = np.indices(scene.animals.shape, np.float32) - np.float32(place[::-1])[:, None, None]
        along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
        depth = 1 - np.abs(2 * along / length) ** 3 - np.abs(across / length / self.random.uniform(0.16, 0.26)) ** 2.5
        depth += 0.15 * self.noise(depth.shape, length / 5)
        relief = 120 + 70 * np.sqrt(depth.clip(0, 1)) + 8 * self.noise(depth.shape, length / 12)
        marks = np.clip(6 * self.noise(depth.shape, length / self.between(3, 25)) + self.random.normal(0, 3), 0, 1)
        dark, pale = (self.fur(), self.fur()) if self.chance(0.4) else (self.between(12, 60), self.between(170, 300))
        image = relief[..., None] / 180 * (dark + (pale - dark) * marks[..., None]) + self.random.normal(0, 4, 3)
        return self.covered(scene, image, depth > 0, 0)

    def cluttered(self, scene: Picture) -> Picture:
        """The scene behind a trunk or bush of other scenery, so that a pasted edge is no sign of an animal."""
        shape = scene.animals.shape
        other = self.view(self.pick(self.bare), shape[::-1], 4)
        covered = self.noise(shape, shape[1] / self.between(4, 14), self.pick([1, 1, 12])) > 1.3
        return self.covered(scene, other.image, covered & (other.animals == 0), None)

    def covered(self, scene: Picture, image: np.ndarray, where: np.ndarray, facing: int | None) -> Picture:
        alpha = cv2.GaussianBlur(where.astype(np.float32), (3, 3), 0.6)
        image = cv2.blendLinear(image.clip(0, 255).astype(np.uint8), scene.image, alpha, 1 - alpha)
        animals = np.where(where, 0 if facing is None else len(scene.facing) + 1, scene.animals).astype(np.uint8)
        return Picture(scene.path, image, animals, scene.facing + ([] if facing is None else [facing]))

    def photographed(self, scene: Picture) -> Picture:
        """As a trap might take it: in infrared, by a weak flash, off colour, blurred or coarse."""
        image = scene.image.astype(np.float32) / 255
        shape = image.shape
        if self.chance(0.3):
            image = np.repeat(image @ self.random.dirichlet([2, 2, 1]).astype(np.float32)[:, None], 3, axis=2)
        else:
            image *= self.random.normal(1, 0.07, 3).astype(np.float32)
        if self.chance(0.3):
            image *= np.exp(0.6 * self.noise(shape, shape[1] / self.between(1, 6)) - 0.4)[..., None]
        image = image.clip(0, 1) ** self.between(0.7, 1.6) * (self.between(0.2, 1.4) if self.chance(0.3) else 1)
        if self.chance(0.3):
            shrink = self.between(0.17, 0.8)
            image = cv2.resize(image, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        image = (255 * image + self.random.uniform(0, 4) * self.noise(image.shape, 1)[..., None]).clip(0, 255)
        jpeg = cv2.imencode(".jpg", image.astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, int(self.between(50, 98))])[1]
        return replace(scene, image=cv2.resize(cv2.imdecode(jpeg, cv2.IMREAD_COLOR), shape[1::-1]))

    def frame(self, size: tuple[int, int]) -> Picture:
        """A whole frame with any number of animals."""
        if self.chance(0.45):
            crowded = [picture for picture in self.pictures for _ in picture.facing[1:6]]
            scene = self.view(self.pick(self.pick([self.pictures, self.traps, crowded or self.pictures])), size, 2.5)
        else:
            scene = self.view(self.pick(self.pick([self.bare, self.traps, self.pictures])), size, 2)
            place, length = self.random.uniform(0.15, 0.85, 2) * size, self.between(0.1, 0.8) * size[0]
            from_above = self.chance(0.08)
            for _ in range(self.pick([1, 1, 2, 2, 3, 4, 6])):
                if from_above:
                    scene = self.seen_from_above(scene, place, length, self.random.uniform(0, np.pi))
                else:
                    scene = self.joined(scene, place, length * self.between(0.8, 1.2), self.chance(0.3))
                place = (place + length * self.random.normal(0, [0.7, 0.25])) % size
        return self.photographed(self.cluttered(scene) if self.chance(0.25) else scene)

    def crop(self, size: tuple[int, int], from_above: bool) -> tuple[Picture, int]:
        """A picture cut to one animal's box, and that animal's number."""
        stage = (2 * size[0], 2 * size[1])
        centre, length = np.array(size, float), size[0] * 1.1
        if not from_above and self.chance(0.5):
            picture, k = self.pick(self.whole)
            x, y, w, h = cv2.boundingRect((picture.animals == k + 1).astype(np.uint8))
            scene = self.moved(picture, np.array([x + w / 2, y + h / 2]), length / max(w, h), stage)
            main = k + 1
        else:
            scene = self.view(self.pick(self.bare), stage, 4)
            angle = self.random.uniform(0, np.pi)
            if from_above and self.chance(0.6):
                beside = centre + length * self.between(0.35, 0.9) * np.array([-np.sin(angle), np.cos(angle)])
                scene = self.seen_from_above(scene, beside, length, angle) if self.chance(0.4) else scene
                scene = self.seen_from_above(scene, centre, length, angle)
            else:
                scene = self.joined(scene, centre, length, angle=360 * self.random.random() * from_above)
            main = len(scene.facing)
        x, y, w, h = cv2.boundingRect((scene.animals == main).astype(np.uint8))
        if self.chance(0.35):
            behind = self.chance(0.65)
            way = self.random.uniform(0, 2 * np.pi)
            place = centre + self.random.uniform(0.3 if behind else 0.55, 0.8) * np.array(
                [w * np.cos(way), h * np.sin(way)]
            )
            scene = self.joined(scene, place, length * self.between(0.6, 1.2), behind)
        scene = self.cluttered(scene) if self.chance(0.2) else scene
        margins = self.random.normal(0.03, 0.06, 4).clip(-0.15, 0.25) * [-w, -h, w, h]
        left, top, right, bottom = np.maximum(np.add([x, y, x + w, y + h], margins), 0).astype(int)
        window = np.s_[top:bottom, left:right]
        return self.photographed(replace(scene, image=scene.image[window], animals=scene.animals[window])), main
